#pragma once

#include "program_paths.hpp"
#include "support/files.hpp"

#include <torsor/core/config.hpp>
#include <torsor/core/error.hpp>

#include <gmock/gmock.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmath>

namespace torsor::test {

using detail::text;
using testing::HasSubstr;

struct Outcome {
  int status; ///< or minus the signal that ended it
  std::string out, err;
  long peak_bytes;
};

/// The first number of this name in a line of JSON.
inline double json_number(const std::string& json, const std::string& name) {
  const std::string key = text('"', name, "\": ");
  const std::size_t place = json.find(key);
  return place == json.npos ? std::nan("") : std::strtod(&json[place + key.size()], nullptr);
}

inline constexpr int most_ranks = TORSOR_HAS_MPI != 0 ? 3 : 1;

/// What goes before the program to run it on so many ranks.
inline std::string on_ranks(int ranks) {
  return ranks > 1 ? text(TORSOR_LAUNCHER, ' ', ranks) : "";
}

/// Runs the built program in a scratch folder.
class ProgramTest : public testing::Test {
protected:
  /// In a session of its own, whose ID it returns.
  pid_t start(const std::string& arguments, const std::string& launcher = "") const {
    const std::string command = text("cd '", folder.path(""), "' && exec ", launcher, " '",
                                     TORSOR_PROGRAM, "' ", arguments, " >.out 2>.err </dev/null");
    const pid_t child = fork();
    if (child == 0) {
      setsid();
      execl("/bin/sh", "sh", "-c", command.c_str(), nullptr);
      _exit(127);
    }
    return child;
  }

  Outcome wait_for(pid_t child) const {
    int status = 0;
    rusage usage{};
    wait4(child, &status, 0, &usage);
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status),
            contents_of(folder.path(".out")), contents_of(folder.path(".err")),
            usage.ru_maxrss * 1024};
  }

  Outcome torsor(const std::string& arguments, const std::string& launcher = "") const {
    return wait_for(start(arguments, launcher));
  }

  /// What a command that must succeed prints.
  std::string output_of(const std::string& arguments, const std::string& launcher = "") const {
    const Outcome outcome = torsor(arguments, launcher);
    EXPECT_EQ(outcome.status, 0) << launcher << ' ' << arguments << '\n' << outcome.err;
    return outcome.out;
  }

  void expect_refusal(const std::string& arguments, const std::string& reason) const {
    const Outcome outcome = torsor(arguments);
    EXPECT_EQ(outcome.status, 2) << arguments;
    EXPECT_EQ(outcome.out, "") << arguments;
    EXPECT_THAT(outcome.err, HasSubstr(reason));
  }

  bool exists(const std::string& name) const { return std::filesystem::exists(folder.path(name)); }

  ScratchFolder folder;
};

} // namespace torsor::test
