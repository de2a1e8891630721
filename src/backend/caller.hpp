#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

/// What a front, such as Python, can do for the calls that it makes.
namespace torsor::detail {

/// Another library's allocator. While one exists, its thread asks it for memory before the pool. It
/// must reuse a block only in the order of the queue that the call runs on.
class Lender {
public:
  Lender();
  Lender(const Lender&) = delete;
  Lender& operator=(const Lender&) = delete;
  virtual ~Lender();

  /// This thread's newest, or null.
  static Lender* current();

  /// These return an empty handle to leave a request to the pool.
  virtual std::shared_ptr<void> array(bool on_host, std::span<const std::int64_t> shape,
                                      std::string_view dtype) = 0;
  virtual std::shared_ptr<void> scratch(bool on_host, std::size_t bytes) = 0;

private:
  Lender* outer_;
};

/// Marks a place in a long call where it can be given up, since nothing that the caller keeps is
/// half done. Calls the check, if one is set, which throws to give it up.
void allow_interruption();
void set_interruption_check(void (*check)());

} // namespace torsor::detail
