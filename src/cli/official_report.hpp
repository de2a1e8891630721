#pragma once

#include <torsor/batch/jobs.hpp>

namespace torsor::detail::cli {

/// What `eval` prints under an official protocol: the table that its community knows, or JSON.
std::string official_report(const batch::EvalJob& job, const batch::Evaluation& evaluation,
                            bool as_json);

} // namespace torsor::detail::cli
