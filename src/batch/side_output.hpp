#pragma once

#include "batch/output.hpp"

namespace torsor::detail::batch {

/// A file that a command writes in one piece, if it is asked to. It is checked before the work.
class SideOutput {
public:
  SideOutput(Options options, const std::filesystem::path& path, const char* extension,
             std::initializer_list<std::string> inputs)
      : options_(std::move(options)) {
    options_.output = path;
    options_.resume = false;
    if (!is_wanted()) {
      return;
    }
    std::error_code absent;
    for (const std::string& input : inputs) {
      if (std::filesystem::equivalent(input, path, absent)) {
        fail("the output ", path.string(), " is also an input");
      }
    }
    Output(options_).check_whole({extension}, "output");
  }

  bool is_wanted() const { return !options_.output.empty(); }
  void write(std::string_view contents) const { Output(options_).write_whole(contents); }

private:
  Options options_;
};

} // namespace torsor::detail::batch
