#include "batch/ranks.hpp"

#include "io/printable.hpp"

#include <algorithm>

namespace torsor::detail::batch {
namespace {

enum Failure : char { bad_input, invalid_rows, other };

/// MPI counts in int.
template <class Transfer>
void in_slices(std::string& bytes, const Transfer& transfer) {
  constexpr std::size_t slice = 1 << 30;
  for (std::size_t done = 0; done < bytes.size(); done += slice) {
    transfer(bytes.data() + done, static_cast<int>(std::min(slice, bytes.size() - done)));
  }
}

} // namespace

#if TORSOR_HAS_MPI

Ranks::Ranks(const Communicator& given) {
  if (given.comm != MPI_COMM_NULL) {
    MPI_Comm_dup(given.comm, &own_.comm);
    MPI_Comm_set_errhandler(own_.comm, MPI_ERRORS_ARE_FATAL);
    MPI_Comm_rank(own_.comm, &rank_);
    MPI_Comm_size(own_.comm, &size_);
  }
}

Ranks::~Ranks() {
  if (own_.comm != MPI_COMM_NULL) {
    MPI_Comm_free(&own_.comm);
  }
}

Index Ranks::sum(Index own) const {
  if (size_ > 1) {
    MPI_Allreduce(MPI_IN_PLACE, &own, 1, MPI_INT64_T, MPI_SUM, own_.comm);
  }
  return own;
}

void Ranks::broadcast(std::string& bytes) const {
  if (size_ > 1) {
    bytes.resize(sum(is_root() ? std::ssize(bytes) : 0));
    in_slices(bytes,
              [&](char* data, int count) { MPI_Bcast(data, count, MPI_BYTE, 0, own_.comm); });
  }
}

std::vector<std::string> Ranks::gather(std::string own) const {
  Index size = std::ssize(own);
  if (!is_root()) {
    MPI_Send(&size, 1, MPI_INT64_T, 0, 0, own_.comm);
    in_slices(own,
              [&](char* data, int count) { MPI_Send(data, count, MPI_BYTE, 0, 0, own_.comm); });
    return {};
  }
  std::vector<std::string> all(size_);
  all.front() = std::move(own);
  for (int from = 1; from < size_; ++from) {
    MPI_Recv(&size, 1, MPI_INT64_T, from, 0, own_.comm, MPI_STATUS_IGNORE);
    all[from].resize(size);
    in_slices(all[from], [&](char* data, int count) {
      MPI_Recv(data, count, MPI_BYTE, from, 0, own_.comm, MPI_STATUS_IGNORE);
    });
  }
  return all;
}

#else

Ranks::Ranks(const Communicator& /*given*/) {}
Ranks::~Ranks() = default;

Index Ranks::sum(Index own) const {
  return own;
}

void Ranks::broadcast(std::string& /*bytes*/) const {}

std::vector<std::string> Ranks::gather(std::string own) const {
  return {std::move(own)};
}

#endif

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
  if (sum(failure.empty() ? 0 : 1) == 0) {
    return;
  }
  for (std::string& message : gather(failure)) {
    if (failure.empty()) {
      failure = std::move(message);
    }
  }
  broadcast(failure);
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
