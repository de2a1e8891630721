#pragma once

#include "support/files.hpp"

#include <gmock/gmock.h>
#include <sys/wait.h>

#include <cstdlib>

namespace torsor::test {

struct Outcome {
  int status;
  std::string out, err;
};

/// Runs the built program in a scratch folder.
class ProgramTest : public testing::Test {
protected:
  Outcome torsor(const std::string& arguments, const std::string& shell_before = "") const {
    const std::string command = "cd '" + folder.path("") + "' && " + shell_before + " '" +
                                TORSOR_PROGRAM + "' " + arguments + " >.out 2>.err";
    const int status = std::system(command.c_str());
    return {WEXITSTATUS(status), contents_of(folder.path(".out")),
            contents_of(folder.path(".err"))};
  }

  void expect_refusal(const std::string& arguments, const std::string& reason) const {
    const Outcome outcome = torsor(arguments);
    EXPECT_EQ(outcome.status, 2) << arguments;
    EXPECT_EQ(outcome.out, "") << arguments;
    EXPECT_THAT(outcome.err, testing::HasSubstr(reason));
  }

  ScratchFolder folder;
};

} // namespace torsor::test
