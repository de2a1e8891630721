#include "io/layout.hpp"

#include "io/names.hpp"

#include <algorithm>
#include <numeric>
#include <set>

namespace torsor::detail::io {
namespace {

using Names = std::vector<std::string>;

std::size_t start_of_unit(const std::string& name) {
  const std::size_t bracket = name.find_last_of("([");
  const bool has_unit = bracket != 0 && (name.ends_with(')') || name.ends_with(']'));
  return has_unit ? std::min(bracket, name.size()) : name.size();
}

std::string without_unit(const std::string& name) {
  return plain_name(name.substr(0, start_of_unit(name)));
}

/// Where each of a format's values stands, unless the names are those of another format.
std::optional<std::vector<std::size_t>> locate(const RowFormat& format, const Names& names) {
  std::vector<std::size_t> columns;
  for (const Names& accepted : format.columns) {
    const auto found = std::ranges::find_if(
        names, [&](const std::string& name) { return is_among(name, accepted); });
    if (found == names.end()) {
      return std::nullopt;
    }
    columns.push_back(found - names.begin());
  }
  const auto others = std::ranges::count_if(names, [&](const std::string& name) {
    return is_passed_over(name) && !names_a_value(name, {format});
  });
  return columns.size() + others == names.size() ? std::optional(columns) : std::nullopt;
}

std::optional<std::size_t> column_of(Field field, const std::string& where, const Names& names) {
  for (const std::string& name : names_of(field)) {
    const auto column = std::ranges::find(names, name, without_unit);
    if (std::ranges::count(names, name, without_unit) > 1) {
      fail(where, ": the column '", *column, "' is repeated");
    }
    if (column != names.end()) {
      return column - names.begin();
    }
  }
  return std::nullopt;
}

void refuse_unknown(const std::string& where, const Names& names, const Request& request) {
  Names unknown;
  std::ranges::copy_if(names, std::back_inserter(unknown), [&](const std::string& name) {
    return !names_a_value(name, request.formats) && !is_passed_over(name);
  });
  if (unknown.empty()) {
    return;
  }
  fail(where, ": unknown column '", unknown.front(), "'. ",
       request.columns->list().empty()
           ? text("To skip what does not affect the geometry, add --columns '", join(unknown, "=,"),
                  "='. To rename, write the new name after the =")
           : "To skip it, write - in its place in --columns",
       ". The names are ", usual_names(request.formats));
}

} // namespace

std::string unit_of(const std::string& name) {
  const std::size_t start = start_of_unit(name);
  return start < name.size() ? plain_name(name.substr(start + 1, name.size() - start - 2)) : "";
}

bool is_among(const std::string& name, const Names& accepted) {
  return std::ranges::count(accepted, without_unit(name), plain_name) > 0;
}

void check_units(const std::string& where, const Names& names,
                 std::span<const std::size_t> columns) {
  static const std::set<std::string> neutral{"", "1", "rad", "radian", "radians", "s"};
  static const std::set<std::string> lengths{"m",  "meter", "meters", "metre", "metres", "km",
                                             "cm", "mm",    "um",     "nm",    "ft",     "in"};
  const std::string* first_length = nullptr;
  for (const std::size_t column : columns) {
    const std::string& name = names[column];
    if (neutral.contains(unit_of(name))) {
      continue;
    }
    if (!lengths.contains(unit_of(name))) {
      fail(where, ": the column '", name, "' is neither in radians nor a length. Convert it");
    }
    first_length = first_length != nullptr ? first_length : &name;
    if (unit_of(*first_length) != unit_of(name)) {
      fail(where, ": '", *first_length, "' and '", name, "' have different units. Convert one");
    }
  }
}

bool names_a_value(const std::string& name, const RowFormats& formats) {
  return std::ranges::any_of(formats, [plain = without_unit(name)](const RowFormat& format) {
    return std::ranges::any_of(format.columns, [&](const Names& accepted) {
      return std::ranges::count(accepted, plain, plain_name) > 0;
    });
  });
}

bool is_passed_over(const std::string& name) {
  static const std::set<std::string> names{
      "",      "comment", "description", "remarks", "id",    "index",   "name",      "note",
      "notes", "row",     "timestamp",   "time",    "track", "trackid", "unnamed:0", "fitdistance"};
  return names.contains(without_unit(name)) || is_field(without_unit(name));
}

std::string usual_names(const RowFormat& format) {
  Names names(format.columns.size());
  std::ranges::transform(format.columns, names.begin(),
                         [](const Names& accepted) { return accepted.front(); });
  return join(names, ",");
}

std::string usual_names(const RowFormats& formats) {
  Names headers(formats.size());
  std::ranges::transform(formats, headers.begin(),
                         [](const RowFormat& format) { return usual_names(format); });
  return join(headers, " or ");
}

Layout layout_by_name(const std::string& where, Names names, const Request& request) {
  if (const Names& list = request.columns->list(); !list.empty()) {
    if (list.size() != names.size()) {
      fail(where, ": there are ", names.size(), " columns, but --columns lists ", list.size(),
           ". If it is meant for another input, give it once for each, and '' for this one");
    }
    names = list;
  }
  for (std::string& name : names) {
    name = request.columns->renamed(name);
  }
  refuse_unknown(where, names, request);
  for (const RowFormat& format : request.formats) {
    if (const auto values = locate(format, names)) {
      Layout layout{format.shape, *values};
      check_units(where, names, layout.values);
      for (const Field field : request.fields) {
        if (const auto column = column_of(field, where, names)) {
          layout.fields.emplace_back(field, *column);
        }
      }
      return layout;
    }
  }
  fail(where, ": a column is missing or repeated. Expected, in any order, ",
       usual_names(request.formats), ". --columns can rename them");
}

Layout layout_in_order(const Shape& row_shape) {
  Layout layout{row_shape, std::vector<std::size_t>(element_count(row_shape))};
  std::iota(layout.values.begin(), layout.values.end(), 0);
  return layout;
}

} // namespace torsor::detail::io
