#include "io/records.hpp"

#include <algorithm>
#include <charconv>
#include <utility>

namespace torsor::detail::io {
namespace {

constexpr std::string_view blanks = " \t";
constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

std::string_view trim(std::string_view text) {
  const std::size_t first = text.find_first_not_of(blanks);
  return first == std::string_view::npos
             ? std::string_view()
             : text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

/// Commas yield to semicolons and to tabs, between which they are decimal marks. Tabs that only
/// pad a comma delimit nothing.
char delimiter_of(std::string_view line) {
  std::string unquoted;
  bool quoted = false;
  for (const char c : trim(line)) {
    quoted = quoted != (c == '"');
    unquoted += quoted ? '"' : c;
  }
  const auto has = [&](std::string_view part) { return unquoted.find(part) != std::string::npos; };
  if (has(";")) {
    return ';';
  }
  if (has("\t") && !has(",\t") && !has("\t,")) {
    return '\t';
  }
  return has(",") ? ',' : ' ';
}

/// A space as the delimiter stands for any run of blanks.
std::vector<std::string> split(std::string_view line, char delimiter) {
  std::vector<std::string> fields(1);
  bool quoted = false;
  for (const char c : line) {
    if (c == '"') {
      quoted = !quoted;
    } else if (quoted || (c != delimiter && (c != '\t' || delimiter != ' '))) {
      fields.back() += c;
    } else if (delimiter != ' ' || !fields.back().empty()) {
      fields.emplace_back();
    }
  }
  for (std::string& field : fields) {
    field = std::string(trim(field));
  }
  while (!fields.empty() && fields.back().empty()) {
    fields.pop_back();
  }
  return fields;
}

/// A spreadsheet's errors, such as #DIV/0! and #N/A, also start with #.
bool is_comment(std::string_view line) {
  const std::string_view word = line.substr(0, line.find_first_of(",; \t"));
  const bool spreadsheet_error = word.ends_with('!') || word.ends_with('?') || word == "#N/A";
  return line.starts_with('#') && !spreadsheet_error;
}

std::string with_decimal_point(std::string field) {
  std::ranges::replace(field, ',', '.');
  return field;
}

} // namespace

std::optional<double> parse_number(std::string_view field) {
  if (field.starts_with('+') && !field.starts_with("+-")) {
    field.remove_prefix(1);
  }
  double value = 0;
  const char* const end = std::to_address(field.end());
  const auto [stop, error] = std::from_chars(std::to_address(field.begin()), end, value);
  return error == std::errc() && stop == end ? std::optional(value) : std::nullopt;
}

Records::Records(std::string source, std::string_view contents)
    : source_(std::move(source)), unread_(contents) {
  if (contents.find('\0') != std::string_view::npos) {
    fail(source_, " is not UTF-8 text. Save UTF-16 text as UTF-8, and name HDF5 files *.h5");
  }
  if (unread_.starts_with(byte_order_mark)) {
    unread_.remove_prefix(byte_order_mark.size());
  }
  while (auto record = next_record()) {
    if (!record->comment && mostly_numbers(*record)) {
      row_ = std::move(record);
      break;
    }
    preamble_.push_back(std::move(*record));
  }
}

void Records::advance() {
  do {
    row_ = next_record();
  } while (row_ && row_->comment);
}

std::optional<Record> Records::next_record() {
  while (!unread_.empty()) {
    std::string_view line = unread_.substr(0, unread_.find_first_of("\r\n"));
    unread_.remove_prefix(line.size());
    unread_.remove_prefix(unread_.starts_with("\r\n") ? 2
                                                      : std::min<std::size_t>(unread_.size(), 1));

    Record record{++lines_read_, is_comment(trim(line)), {}};
    if (line.size() > longest_line) {
      fail_at(record, "longer than ", longest_line, " bytes");
    }
    if (record.comment) {
      line = trim(line).substr(1);
    }
    if (!row_) { // the first row of data fixes the delimiter
      delimiter_ = delimiter_of(line);
    }
    record.fields = split(line, delimiter_);
    if (record.comment && !numeric_comment_ && mostly_numbers(record)) {
      numeric_comment_ = record;
    }
    if (!record.fields.empty()) {
      return record;
    }
  }
  return std::nullopt;
}

bool Records::mostly_numbers(const Record& record) const {
  // A damaged first row must be an error later, not a title now, so its first character decides.
  const auto numeric = [](const std::string& field) {
    return field.find_first_of("0123456789") < 3 && field.find_first_of("0123456789+-.,") == 0;
  };
  const auto numbers = std::ranges::count_if(record.fields, [&](const std::string& field) {
    return numeric(field) || parse_number(field);
  });
  return 2 * numbers > std::ssize(record.fields) - std::ranges::count(record.fields, "");
}

double Records::number(std::size_t column) {
  const Record& record = row_.value(); // NOLINT(bugprone-unchecked-optional-access)
  const std::string& field = record.fields.at(column);
  const auto value = parse_number(allows_decimal_comma() ? with_decimal_point(field) : field);
  if (!value) {
    fail_at(record, "column ", column + 1, " holds '", field, "', which is not a number");
  }
  if (const std::size_t mark = field.find_first_of(".,"); mark != std::string::npos) {
    if (decimal_mark_ != 0 && decimal_mark_ != field[mark]) {
      fail_at(record, "'", field, "' has another decimal mark than the numbers before it. Use ",
              "one mark, and no thousands separators");
    }
    decimal_mark_ = field[mark];
  }
  return *value;
}

} // namespace torsor::detail::io
