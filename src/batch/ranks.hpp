#pragma once

#include <torsor/batch/jobs.hpp>
#include <torsor/core/detail/shape.hpp>

#include <cstring>

namespace torsor::detail::batch {

using namespace torsor::batch;

/// Input that no run of this command could get past, so its chunks are not worth keeping. The
/// message may have several lines, so it escapes the names in it by itself.
class InvalidRows : public Error {
public:
  using Error::Error;
};

template <class T>
std::string packed(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

template <class T>
std::vector<T> unpacked(std::string_view bytes) {
  std::vector<T> values(bytes.size() / sizeof(T));
  bytes.copy(reinterpret_cast<char*>(values.data()), values.size() * sizeof(T));
  return values;
}

/// All that a job asks of MPI. Every call but the first three is collective.
class Ranks {
public:
  explicit Ranks(const Communicator& given);
  Ranks(const Ranks&) = delete;
  Ranks& operator=(const Ranks&) = delete;
  ~Ranks();

  int rank() const { return rank_; }
  int size() const { return size_; }
  bool is_root() const { return rank_ == 0; }

  /// Every rank runs the step, which must not be collective itself. If it throws on any, all throw
  /// the lowest such rank's message. Control characters in it are escaped, since it may quote a
  /// file.
  void together(const std::function<void()>& step) const;

  /// The root runs the step, and all get its result or its failure.
  std::string from_root(const std::function<std::string()>& step) const;

  Index sum(Index own) const;

  /// The root gets every rank's, and the others none.
  std::vector<std::string> gather(std::string own) const;

private:
  void broadcast(std::string& bytes) const;

  Communicator own_;
  int rank_ = 0;
  int size_ = 1;
};

} // namespace torsor::detail::batch
