#pragma once

#include "io/read.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"

#include <numeric>

namespace torsor::test {

namespace io = detail::io;
using io::Field;
using testing::ElementsAre;

inline const std::vector<Field> every_field(io::all_fields.begin(), io::all_fields.end());

/// All that a reader made of an input.
struct Parsed {
  detail::Shape shape;
  std::vector<double> values;
  io::BoxTable table;
  std::vector<std::string> notes;

  std::vector<double> numbers(Field field) const {
    return table.find(field) != nullptr ? table.find(field)->values() : std::vector<double>();
  }

  std::vector<std::string> words(Field field) const {
    std::vector<std::string> list;
    for (const double position : numbers(field)) {
      list.push_back(table.find(field)->names().at(static_cast<std::size_t>(position)));
    }
    return list;
  }
};

inline Parsed boxes_at(const std::string& input, const std::vector<Field>& fields = {},
                       const std::string& columns = "") {
  io::Budget budget(4 << 20);
  Parsed parsed;
  parsed.table =
      io::open_boxes(io::Location(input),
                     {.budget = budget,
                      .fields = fields,
                      .columns = std::make_shared<io::ColumnOption>(columns),
                      .note = [&](const std::string& note) { parsed.notes.push_back(note); }});
  parsed.shape = parsed.table.boxes->shape;
  parsed.values = parsed.table.boxes->values();
  return parsed;
}

inline std::vector<double> counting(std::size_t count) {
  std::vector<double> values(count);
  std::iota(values.begin(), values.end(), 0);
  return values;
}

/// What data/saved/write.py puts into most of its files.
inline const std::vector<double> saved_boxes{0, 0,   0, 4, 2,  1.5, 0, 1, 0, 0,   4,
                                             2, 1.5, 0, 0, -3, 0.5, 1, 2, 3, 0.25};

inline void expect_saved_table(const Parsed& parsed) {
  EXPECT_EQ(parsed.values, saved_boxes);
  EXPECT_THAT(parsed.words(Field::frame), ElementsAre("1", "1", "2"));
  EXPECT_THAT(parsed.words(Field::class_name), ElementsAre("Car", "Car", "Fußgänger"));
  EXPECT_THAT(parsed.numbers(Field::score), ElementsAre(0.75, 0.5, 0.25));
}

} // namespace torsor::test
