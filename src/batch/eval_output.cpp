#include "batch/eval_output.hpp"

#include <algorithm>
#include <cmath>

namespace torsor::detail::batch {
namespace {

template <class Value>
void append_to(std::string& column, Value value) {
  column.append(reinterpret_cast<const char*>(&value), sizeof(value));
}

io::Dataset named_column(const char* name, const std::vector<std::string>& names) {
  return {name, io::ValueType::int64, {0}, {name}, names};
}

io::Dataset real_column(const char* name) {
  return {name, io::ValueType::float64, {0}, {name}};
}

} // namespace

std::vector<io::Dataset> curve_datasets(const io::BenchmarkFiles& files,
                                        const std::vector<std::string>& trials) {
  return {named_column("class", files.class_names),
          trials.empty() ? real_column("threshold") : named_column("trial", trials),
          real_column("score"), real_column("precision"), real_column("recall")};
}

std::vector<std::string> curve_values(const std::vector<score::Result>& results,
                                      const std::vector<io::Dataset>& datasets) {
  std::vector<std::string> columns(datasets.size());
  const Index trials = std::ssize(datasets[1].names);
  for (Index number = 0; const score::Result& result : results) {
    for (const box::CurvePoint& point : result.curve) {
      append_to(columns[0], result.class_id);
      if (trials > 0) {
        append_to(columns[1], number % trials);
      } else {
        append_to(columns[1], result.threshold);
      }
      append_to(columns[2], point.score);
      append_to(columns[3], point.precision);
      append_to(columns[4], point.recall);
    }
    ++number;
  }
  return columns;
}

std::vector<io::Dataset> match_datasets(const io::BenchmarkFiles& files,
                                        const std::vector<std::string>& trials) {
  std::vector<std::string> outcomes(score::outcome_names.begin(), score::outcome_names.end());
  outcomes.emplace_back("missed");
  return {named_column("trial", trials),
          named_column("frame", files.frame_names),
          {"pairs", io::ValueType::int64, {0, 2}, {"detection", "label"}},
          named_column("outcome", outcomes),
          real_column("measure")};
}

std::vector<std::string> match_values(const io::BenchmarkFiles& files,
                                      const std::vector<score::Matches>& matches) {
  std::vector<std::string> columns(5);
  for (Index trial = 0; const score::Matches& own : matches) {
    const auto add_line = [&](Index frame, Index detection, Index label, Index outcome,
                              double measure) {
      append_to(columns[0], trial);
      append_to(columns[1], frame);
      append_to(columns[2], detection);
      append_to(columns[2],
                label >= 0 && !files.label_rows.empty() ? files.label_rows[label] : label);
      append_to(columns[3], outcome);
      append_to(columns[4], measure);
    };
    for (Index row = 0; row < std::ssize(own.outcomes); ++row) {
      add_line(files.benchmark.detections.frames[row], row, own.labels[row],
               static_cast<Index>(own.outcomes[row]), own.measures[row]);
    }
    for (const Index label : own.missed) {
      add_line(files.benchmark.labels.frames[label], -1, label, std::ssize(score::outcome_names),
               std::nan(""));
    }
    ++trial;
  }
  return columns;
}

} // namespace torsor::detail::batch
