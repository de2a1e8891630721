// A libFuzzer target for the text readers. Any input must be read, or refused with an Error:
//   clang++ -std=c++20 -O1 -g -fsanitize=fuzzer,address,undefined -Iinclude -Ibuild/include -Isrc
//     unit_tests/io/fuzz.cpp src/io/*.cpp $(pkg-config --cflags --libs hdf5-serial)

#include "io/read.hpp"

#include <cstdlib>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  namespace io = torsor::detail::io;
  std::istringstream text(std::string(bytes, bytes + size));
  io::Budget budget(1 << 20);
  try {
    const std::vector<io::Field> all(io::all_fields.begin(), io::all_fields.end());
    const io::BoxTable table = io::parse_boxes("fuzz", text, all, budget);
    const auto rows = std::ssize(table.boxes->values()) / table.boxes->width();
    for (const auto& field : table.fields) {
      if (field && std::ssize(field->values()) != rows) {
        std::abort();
      }
    }
  } catch (const torsor::Error&) {
    return 0;
  }
  return 0;
}
