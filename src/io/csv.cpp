#include "io/csv.hpp"

#include "io/spool.hpp"

#include <algorithm>
#include <numeric>
#include <set>

namespace torsor::detail::io {
namespace {

/// Columns that say nothing about geometry. Any other unknown one might, as `pitch` would.
bool is_annotation(const std::string& field) {
  static const std::set<std::string> names{
      "",      "comment", "description", "remarks", "id",    "index",   "name",     "note",
      "notes", "row",     "timestamp",   "time",    "track", "trackid", "unnamed:0"};
  return names.contains(plain_name(field)) || std::ranges::any_of(all_fields, [&](Field known) {
           return std::ranges::count(names_of(known), plain_name(field)) > 0;
         });
}

bool is_among(const std::string& field, const std::vector<std::string>& names) {
  return std::ranges::count(names, plain_name(field), plain_name) > 0;
}

bool is_known(const std::string& field, const RowFormats& formats) {
  return std::ranges::any_of(formats, [&](const RowFormat& format) {
    return std::ranges::any_of(format.columns,
                               [&](const auto& names) { return is_among(field, names); });
  });
}

std::string expected_headers(const RowFormats& formats) {
  std::vector<std::string> headers;
  for (const RowFormat& format : formats) {
    std::vector<std::string> names;
    names.reserve(format.columns.size());
    for (const auto& column : format.columns) {
      names.push_back(column.front());
    }
    headers.push_back(join(names, ","));
  }
  return join(headers, " or ");
}

/// Where each of a format's values stands in the header, unless the header is of another format.
std::optional<std::vector<std::size_t>> locate(const RowFormat& format, const Record& header) {
  std::vector<std::size_t> positions;
  for (const auto& names : format.columns) {
    const auto field = std::ranges::find_if(
        header.fields, [&](const std::string& name) { return is_among(name, names); });
    if (field == header.fields.end()) {
      return std::nullopt;
    }
    positions.push_back(field - header.fields.begin());
  }
  const auto others = std::ranges::count_if(header.fields, [&](const std::string& field) {
    return is_annotation(field) && !is_known(field, {format});
  });
  return positions.size() + others == header.fields.size() ? std::optional(positions)
                                                           : std::nullopt;
}

std::vector<std::size_t> positions_by_name(const Records& records, const Record& header,
                                           const RowFormats& formats) {
  for (const std::string& field : header.fields) {
    if (!is_known(field, formats) && !is_annotation(field)) {
      records.fail_at(header, "unknown column '", field, "'. Remove it, or name the columns ",
                      expected_headers(formats));
    }
  }
  for (const RowFormat& format : formats) {
    if (auto positions = locate(format, header)) {
      return *positions;
    }
  }
  records.fail_at(header, "a column is missing or repeated. Expected, in any order, ",
                  expected_headers(formats));
}

/// pandas numbers unnamed columns, and such a header reads as a row of data.
bool counts_up_from_zero(const Record& record) {
  constexpr std::size_t too_long_for_chance = 7;
  bool counts = record.fields.size() >= too_long_for_chance;
  for (std::size_t i = 0; i < record.fields.size(); ++i) {
    counts = counts && record.fields[i] == std::to_string(i);
  }
  return counts;
}

std::vector<std::size_t> positions_by_width(const Records& records, const RowFormats& formats) {
  std::vector<std::size_t> positions(formats.front().columns.size());
  if (const auto& first = records.row()) {
    positions.resize(first->fields.size());
    if (std::ranges::none_of(formats, [&](const RowFormat& format) {
          return format.columns.size() == positions.size();
        })) {
      records.fail_at(*first, "found ", positions.size(), " values. Expected ",
                      expected_headers(formats));
    }
    if (counts_up_from_zero(*first)) {
      records.fail_at(*first, "this may be a header that numbers the columns. Remove it, or if ",
                      "it is data write 0.0 for 0");
    }
  } else if (!std::ranges::all_of(records.preamble(), &Record::comment)) {
    fail(records.source(), " holds no row of numbers. Expected ", expected_headers(formats));
  }
  std::iota(positions.begin(), positions.end(), 0);
  return positions;
}

std::optional<std::size_t> column_of(Field field, const Records& records, const Record& header) {
  for (const std::string& name : names_of(field)) {
    const auto column = std::ranges::find(header.fields, name, plain_name);
    if (std::ranges::count(header.fields, name, plain_name) > 1) {
      records.fail_at(header, "the column '", *column, "' is repeated");
    }
    if (column != header.fields.end()) {
      return column - header.fields.begin();
    }
  }
  return std::nullopt;
}

} // namespace

std::optional<Record> find_header(const Records& records, const RowFormats& formats) {
  const auto& first_row = records.row();
  const std::size_t width = first_row ? first_row->fields.size() : 0;
  std::optional<Record> header;
  for (Record record : records.preamble()) {
    const auto known = [&](const std::string& field) { return is_known(field, formats); };
    const std::size_t known_count = std::ranges::count_if(record.fields, known);
    const bool names_columns = 2 * known_count > record.fields.size();
    if (!record.comment) {
      if (header && !header->comment) {
        records.fail_at(record, "expected numbers after the header on line ", header->line);
      }
      if (names_columns || record.fields.size() == width) {
        header = record;
      }
    } else if (!header || header->comment) {
      if (known_count == width && width > 0) {
        std::erase_if(record.fields, [&](const std::string& field) { return !known(field); });
        header = record;
      } else if (names_columns && record.fields.size() == width) {
        header = record;
      }
    }
  }
  return header;
}

BoxTable read_csv(Records& records, const Request& request) {
  const RowFormats& formats = request.formats;
  const std::optional<Record> header = find_header(records, formats);
  const std::vector<std::size_t> positions =
      header ? positions_by_name(records, *header, formats) : positions_by_width(records, formats);
  const std::size_t most = header ? header->fields.size() : positions.size();
  const std::size_t fewest = std::ranges::max(positions) + 1;

  const auto format = std::ranges::find(formats, positions.size(),
                                        [](const RowFormat& f) { return f.columns.size(); });
  const auto spool = std::make_shared<Spool>(records.source(), format->shape, request.budget);
  BoxTable table{spool, {}};
  std::vector<std::pair<Annotation*, std::size_t>> annotated;
  for (const Field field : request.fields) {
    if (const auto column = header ? column_of(field, records, *header) : std::nullopt) {
      annotated.emplace_back(&table[field].emplace(field, records.source(), request.budget),
                             *column);
    }
  }

  std::vector<double> values(positions.size());
  for (; const auto& row = records.row(); records.advance()) {
    if (row->fields.size() < fewest || row->fields.size() > most) {
      records.fail_at(*row, "found ", row->fields.size(), " values, but expected ", most);
    }
    std::ranges::transform(positions, values.begin(),
                           [&](std::size_t i) { return records.number(i); });
    spool->append(values);
    for (const auto& [annotation, column] : annotated) {
      records.annotate(*annotation, column);
    }
  }
  const auto& comment = records.numeric_comment();
  if (header && is_annotation(header->fields.front()) && comment &&
      comment->fields.size() >= fewest) {
    records.fail_at(*comment, "this may be a comment, or a row whose first value starts with #. ",
                    "Remove the line, or put that value in quotes");
  }
  spool->finish();
  return table;
}

} // namespace torsor::detail::io
