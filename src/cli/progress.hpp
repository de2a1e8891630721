#pragma once

#include <torsor/batch/jobs.hpp>

#include <iomanip>

namespace torsor::detail::cli {

/// Rewrites one line on a terminal, and adds plain ones to a log.
class ProgressLine {
public:
  ProgressLine(std::ostream& out, bool is_terminal, double interval)
      : out_(out), is_terminal_(is_terminal), interval_(interval) {}
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() { erase(); }

  void show(const batch::Progress& progress) {
    if (progress.done == progress.resumed || progress.done == progress.total) {
      return;
    }
    const auto left =
        static_cast<long>(static_cast<double>(progress.total - progress.done) / rate(progress));
    show(progress.seconds,
         text(100 * progress.done / progress.total, "% of ", progress.total, ' ', progress.unit,
              ", ", rate_text(progress), ", ", left / 3600, ':', std::setfill('0'), std::setw(2),
              left / 60 % 60, ':', std::setw(2), left % 60, " left"));
  }

  void show(double seconds, const std::string& line) {
    if (seconds < shown_at_ + interval_) {
      return;
    }
    shown_at_ = seconds;
    erase();
    out_ << line + (is_terminal_ ? "" : "\n") << std::flush;
    is_showing_ = is_terminal_;
  }

  void erase() {
    if (std::exchange(is_showing_, false)) {
      out_ << "\r\x1B[K" << std::flush;
    }
  }

  void finish(const batch::Progress& progress) {
    erase();
    if (progress.resumed > 0) {
      out_ << text("resumed with ", progress.resumed, " of ", progress.total, ' ', progress.unit,
                   " done\n");
    }
    if (progress.done > progress.resumed) {
      out_ << text(progress.done - progress.resumed, ' ', progress.unit, " in ",
                   std::setprecision(4), progress.seconds, " s, ", rate_text(progress), " (",
                   progress.device, ", ", progress.precision, ")\n");
    }
  }

private:
  static double rate(const batch::Progress& progress) {
    return static_cast<double>(progress.done - progress.resumed) / progress.seconds;
  }

  static std::string rate_text(const batch::Progress& progress) {
    return text(std::setprecision(4), rate(progress) / 1e6, " M ", progress.unit, "/s");
  }

  std::ostream& out_;
  bool is_terminal_;
  double interval_;
  double shown_at_ = 0;
  bool is_showing_ = false;
};

} // namespace torsor::detail::cli
