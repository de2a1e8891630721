#include "io/records.hpp"

#include <algorithm>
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

/// A space as the delimiter stands for any run of blanks. Returns whether all quotes are closed.
bool split(std::string_view line, char delimiter, std::vector<std::string>& fields) {
  fields.resize(1);
  bool quoted = false;
  bool just_closed = false;
  for (const char c : line) {
    const bool follows_quote = std::exchange(just_closed, quoted && c == '"');
    if (c == '"' && (quoted || follows_quote || trim(fields.back()).empty())) {
      quoted = !quoted;
      fields.back().append(follows_quote ? 1 : 0, '"');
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
  return !quoted;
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

Records::Records(std::string source, std::istream& text)
    : source_(std::move(source)), text_(*text.rdbuf()) {
  std::size_t length = 0;
  while (auto record = next_record()) {
    if (!record->comment && mostly_numbers(*record)) {
      row_ = std::move(record);
      break;
    }
    length += line_.size() + 1;
    if (length > longest_preamble) {
      fail_at(*record, "no row of numbers in the first ", longest_preamble, " bytes of text");
    }
    preamble_.push_back(std::move(*record));
  }
}

void Records::advance() {
  do {
    row_ = next_record();
  } while (row_ && row_->comment);
}

bool Records::next_line() {
  constexpr int end = std::streambuf::traits_type::eof();
  line_.clear();
  ++lines_read_;
  int c = text_.sbumpc();
  for (; c != end && c != '\n' && c != '\r'; c = text_.sbumpc()) {
    if (c == 0) {
      fail(source_, ", line ", lines_read_,
           " is not UTF-8 text. Save UTF-16 text as UTF-8, and name HDF5 files *.h5");
    }
    if (line_.size() == longest_line) {
      fail(source_, ", line ", lines_read_, ": longer than ", longest_line, " bytes");
    }
    line_ += static_cast<char>(c);
  }
  if (c == '\r' && text_.sgetc() == '\n') {
    text_.sbumpc();
  }
  if (line_.starts_with(byte_order_mark)) { // also where files were joined
    line_.erase(0, byte_order_mark.size());
  }
  return c != end || !line_.empty();
}

std::optional<Record> Records::next_record() {
  while (next_line()) {
    std::string_view line = line_;
    Record record{lines_read_, is_comment(trim(line)), {}};
    if (record.comment) {
      line = trim(line).substr(1);
    }
    if (!row_) { // the first row of data fixes the delimiter
      delimiter_ = delimiter_of(line);
    }
    if (!split(line, delimiter_, record.fields) && row_ && !record.comment) {
      fail_at(record, "a quote is not closed. A value cannot span lines");
    }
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
  const Record& record = current();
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

void Records::annotate(Annotation& annotation, std::size_t column) {
  const Record& record = current();
  const std::string field = column < record.fields.size() ? record.fields[column] : "";
  const bool is_number = !annotation.holds_text() && parse_number(with_decimal_point(field));
  if (const char* const problem =
          is_number ? annotation.append(number(column)) : annotation.append(field)) {
    fail_at(record, "column ", column + 1, " holds '", field, "', which ", problem);
  }
}

} // namespace torsor::detail::io
