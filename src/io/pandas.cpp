#include "io/hdf5_table.hpp"

#include <algorithm>

// pandas keeps a data frame in a group, and its columns in one block for each dtype. In the "fixed"
// format each block is a dataset, with a list of names beside it. In the "table" format the blocks
// are members of one compound dataset, and the names are in its attributes.
namespace torsor::detail::io {
namespace {

using Words = std::vector<std::string>;

/// The strings and integers in a pickle of protocol 0, in which PyTables stores lists. Each ends a
/// line, and follows one letter that says which it is. Nothing is executed.
Words words_in_pickle(const std::string& pickle) {
  Words words;
  std::istringstream lines(pickle);
  for (std::string line; std::getline(lines, line);) {
    const std::size_t code = line.find_first_not_of("()adlstN");
    if (code != std::string::npos && (line[code] == 'V' || line[code] == 'I')) {
      std::string& word = words.emplace_back();
      for (const unsigned char c : line.substr(code + 1)) { // from Latin-1
        word += c < 0x80 ? text(c) : text(char(0xC0 | c >> 6), char(0x80 | (c & 0x3F)));
      }
    }
  }
  return words;
}

class DataFrame {
public:
  DataFrame(const Hdf5File& file, std::string group, const Request& request)
      : file_(file), group_(std::move(group)), request_(request),
        table_{file.name_of(group_), {}, {}, true} {}

  BinaryTable read() {
    const Handle group = file_.find(group_);
    const bool is_fixed = text_attribute(group, "pandas_type") == "frame";
    if (is_fixed && !(file_.find(group_ + "/axis0") && file_.find(group_ + "/axis1"))) {
      fail(table_.name, " has an index of several levels. Save it after reset_index()");
    }
    put_in_order(is_fixed ? read_fixed() : read_appendable(group));
    return std::move(table_);
  }

private:
  /// These two return the names in the data frame's order.
  Words read_fixed() {
    const BinaryTable index = part("axis1");
    const Handle axis = file_.find(group_ + "/axis1");
    const bool is_empty = has_attribute(axis, "shape"); // then the blocks hold one dummy value
    table_.shape = {is_empty ? 0 : index.shape.front()};
    for (int block = 0; file_.find(text(group_, "/block", block, "_items")); ++block) {
      const Words names = words_of(part(text("block", block, "_items")));
      const BinaryTable values = part(text("block", block, "_values"));
      const bool is_pickled = values.columns.at(0).encoding->kind == Encoding::unreadable;
      if (!is_empty && !is_pickled && values.shape != Shape{table_.shape[0], std::ssize(names)}) {
        fail(values.name, " does not have the shape of its data frame");
      }
      for (std::size_t k = 0; k < names.size(); ++k) {
        Column column = values.columns[is_empty || is_pickled ? 0 : k];
        if (is_pickled) {
          column.encoding = std::make_shared<Encoding>(
              Encoding{is_empty ? Encoding::padded_text : Encoding::unreadable,
                       1,
                       false,
                       {},
                       ": pandas has pickled it. Save the table with format='table'"});
        }
        add(names[k], column);
      }
    }
    Words order = words_of(part("axis0"));
    if (const std::string name = text_attribute(axis, "name"); name != "N.") { // None, pickled
      add(*order.insert(order.begin(), name), index.columns.at(0));
    }
    return order;
  }

  Words read_appendable(const Handle& group) {
    const BinaryTable stored = part("table");
    const Handle dataset = file_.find(group_ + "/table");
    table_.shape = stored.shape;
    std::size_t next = 1; // after the index
    for (const std::string& block : words_in_pickle(text_attribute(group, "values_cols"))) {
      for (const std::string& name : words_in_pickle(text_attribute(dataset, block + "_kind"))) {
        Column column = stored.columns.at(next++);
        if (text_attribute(dataset, block + "_meta") == "category") {
          column.encoding = with_categories(*column.encoding, block);
        }
        add(name, column);
      }
    }
    Words order = words_in_pickle(text_attribute(group, "non_index_axes"));
    order.erase(order.begin(), order.begin() + (order.empty() ? 0 : 1)); // the number of the axis
    const Words info = words_in_pickle(text_attribute(group, "info"));
    if (const auto key = std::ranges::find(info, "index_name"); info.end() - key > 1) {
      add(*order.insert(order.begin(), key[1]), stored.columns.at(0));
    }
    return order;
  }

  std::shared_ptr<Encoding> with_categories(const Encoding& codes, const std::string& block) const {
    const auto encoding = std::make_shared<Encoding>(codes);
    for (Index code = 0; std::string & name : words_of(part("meta/" + block + "/meta/table"))) {
      encoding->names[code++] = std::move(name);
    }
    return encoding;
  }

  void put_in_order(const Words& order) {
    std::ranges::stable_sort(table_.columns, {}, [&](const Column& column) {
      return std::ranges::find(order, column.name);
    });
    table_.shape = {table_.shape.front(), std::ssize(table_.columns)};
    // A data frame that was made from an array numbers its columns.
    table_.has_names = !std::ranges::all_of(table_.columns, [k = 0](const Column& column) mutable {
      return column.name == std::to_string(k++);
    });
  }

  BinaryTable part(const std::string& name) const {
    return dataset_table(file_, group_ + '/' + name, request_);
  }

  /// Of its last column.
  static Words words_of(const BinaryTable& list) {
    Words words;
    for_each_word(list.name, list.columns.at(list.columns.size() - 1), list.shape.front(),
                  [&](Index /*row*/, const std::string& word) { words.push_back(word); });
    return words;
  }

  void add(const std::string& name, const Column& column) {
    table_.columns.emplace_back(column).name = name;
  }

  const Hdf5File& file_;
  std::string group_;
  const Request& request_;
  BinaryTable table_;
};

} // namespace

bool is_pandas_table(const Hdf5File& file, const std::string& group) {
  const std::string type = text_attribute(file.find(group), "pandas_type");
  return type == "frame" || type == "frame_table";
}

BinaryTable pandas_table(const Hdf5File& file, const std::string& group, const Request& request) {
  return DataFrame(file, group, request).read();
}

} // namespace torsor::detail::io
