#include "backend/caller.hpp"

#include <atomic>
#include <utility>

namespace torsor::detail {
namespace {

thread_local Lender* newest_lender = nullptr;
std::atomic<void (*)()> interruption_check = nullptr;

} // namespace

Lender::Lender() : outer_(std::exchange(newest_lender, this)) {}

Lender::~Lender() {
  newest_lender = outer_;
}

Lender* Lender::current() {
  return newest_lender;
}

void allow_interruption() {
  if (const auto check = interruption_check.load()) {
    check();
  }
}

void set_interruption_check(void (*check)()) {
  interruption_check = check;
}

} // namespace torsor::detail
