#include "batch/ranks.hpp"

#include "io/printable.hpp"

namespace torsor::detail::batch {
namespace {

enum Failure : char { bad_input, invalid_rows, other };

} // namespace

void Ranks::together(const std::function<void()>& step) const {
  std::string failure;
  try {
    step();
  } catch (const InvalidRows& error) {
    failure = text(char{invalid_rows}, error.what());
  } catch (const Error& error) {
    failure = text(char{bad_input}, io::escaped(error.what()));
  } catch (const std::exception& error) {
    failure = text(char{other}, io::escaped(error.what()));
  }
  if (failure = first_message(failure); failure.empty()) {
    return;
  }
  const std::string message = failure.substr(1);
  switch (failure.front()) {
  case invalid_rows:
    throw InvalidRows(message);
  case bad_input:
    throw Error(message);
  default:
    throw std::runtime_error(message);
  }
}

std::string Ranks::from_root(const std::function<std::string()>& step) const {
  std::string result;
  together([&] { result = is_root() ? step() : ""; });
  broadcast(result);
  return result;
}

} // namespace torsor::detail::batch
