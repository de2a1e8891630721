// The unit tests call this with seeded changes to the files in data/fuzz and data/saved/npy. For a
// long run, link it with src/io and support/files.cpp under -fsanitize=fuzzer,address,undefined,
// and name the reader in TORSOR_READER.

#include "io/fuzz.hpp"

#include "io/g2o.hpp"
#include "io/pickle.hpp"
#include "io/trajectory.hpp"
#include "support/files.hpp"

#include <cstdlib>

namespace torsor::test {
namespace {

namespace io = detail::io;
namespace fs = std::filesystem;

/// A quaternion, a matrix and a score.
io::RowFormats array_formats() {
  return {{{4}, {{"qx", "x"}, {"qy", "y"}, {"qz", "z"}, {"qw", "w"}}, 0},
          {{3, 3}, {{"a"}, {"b"}, {"c"}, {"d"}, {"e"}, {"f"}, {"g"}, {"h"}, {"i"}}},
          {{}, {{"score"}}}};
}

io::BoxTable read(const std::string& reader, const std::string& bytes, io::Request request) {
  static const ScratchFolder folder;
  const auto write = [](const std::string& name, const std::string& contents) {
    fs::remove(folder.path(name)); // ext4 waits for the disk when a file is overwritten
    return folder.write(name, contents);
  };
  if (reader == "array") {
    request.formats = array_formats();
    return {io::open_array(io::Location(write("array", bytes)), request), {}};
  }
  if (reader == "trajectory") {
    return {io::read_trajectory(io::Location(write("trajectory", bytes)), request).source, {}};
  }
  if (reader == "g2o") { // what it writes must read as the same graph
    const std::string once = io::g2o_text(io::read_g2o(write("graph", bytes), request));
    const io::PoseGraph again = io::read_g2o(write("graph", once), request);
    if (again.placed != again.vertices() || !once.ends_with(again.edge_text)) {
      throw std::logic_error("a graph changes on its way through a file");
    }
    return {};
  }
  if (reader == "columns") { // the first line is the option
    const std::size_t end = bytes.find('\n');
    request.columns = std::make_shared<io::ColumnOption>(bytes.substr(0, end));
    return io::open_boxes(io::Location(write("columns", bytes.substr(end + 1))), request);
  }
  if (reader == "folder") { // form feeds part the files
    fs::create_directory(folder.path("folder"));
    std::istringstream files(bytes);
    for (const std::string name : {"0", "1", "2"}) {
      std::string contents;
      std::getline(files, contents, '\f');
      write("folder/" + name + ".txt", contents);
    }
    return io::open_boxes(io::Location(folder.path("folder")), request);
  }
  return io::open_boxes(io::Location(write("boxes." + reader, bytes)), request);
}

void require_consistent(const io::BoxTable& table) {
  if (!table.boxes) {
    return;
  }
  const io::Source& source = *table.boxes;
  bool holds = std::ssize(table.boxes->values()) == source.rows() * source.width();
  for (const auto& field : table.fields) {
    holds = holds && (!field || std::ssize(field->values()) == source.rows());
  }
  if (source.rows() > 0 && !source.is_streamed) {
    holds = holds && source.place(source.rows() - 1).find(", line ") != std::string::npos;
  }
  if (!holds) {
    throw std::logic_error("the rows, fields and lines of a table do not go together");
  }
}

} // namespace

bool fuzz(const std::string& reader, const std::string& bytes) {
  if (reader == "pickle") {
    io::words_in_pickle(bytes);
    return io::strings_in_pickled_array(bytes).has_value();
  }
  io::Budget budget(1 << 20);
  const io::Request request{.budget = budget,
                            .fields = {io::all_fields.begin(), io::all_fields.end()},
                            .empty_rows = static_cast<io::EmptyRows>(bytes.size() % 3)};
  try {
    require_consistent(read(reader, bytes, request));
  } catch (const Error&) {
    return false;
  }
  return true;
}

} // namespace torsor::test

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  const char* const reader = std::getenv("TORSOR_READER");
  torsor::test::fuzz(reader != nullptr ? reader : "csv", std::string(bytes, bytes + size));
  return 0;
}
