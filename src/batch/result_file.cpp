#include "batch/result_file.hpp"

#include "io/budget.hpp"
#include "io/text_output.hpp"

#include <system_error>

namespace torsor::detail::batch {

namespace fs = std::filesystem;

std::vector<Index> create_result(const fs::path& file, const io::ResultLayout& layout, bool as_hdf5,
                                 const io::Attributes& attributes) {
  std::vector<Index> starts{0};
  for (const io::Dataset& dataset : layout.datasets) {
    starts.push_back(starts.back() + dataset.bytes());
  }
  fs::remove(file);
  const auto room = static_cast<double>(fs::space(file.parent_path()).available);
  if (const auto needed = static_cast<double>(starts.back()); needed > room) {
    throw std::system_error(std::make_error_code(std::errc::no_space_on_device),
                            text("the result needs ", io::size_text(needed), " in ",
                                 file.parent_path().string(), ", which has ", io::size_text(room)));
  }
  starts.pop_back();
  if constexpr (TORSOR_HAS_HDF5) {
    if (as_hdf5) {
      starts = io::lay_out_hdf5(file, layout.datasets, attributes);
    }
  }
  const io::File result(file, O_WRONLY | O_CREAT);
  result.write(0, std::vector<std::byte>(io::hdf5_signature.size()));
  result.sync();
  return starts;
}

void seal_hdf5(const fs::path& file) {
  const io::File result(file, O_WRONLY);
  result.write(0, bytes_of(io::hdf5_signature));
  result.sync();
}

void convert_to_csv(const fs::path& file, const io::ResultLayout& layout,
                    const std::vector<Index>& starts, const fs::path& csv) {
  constexpr Index block_lines = 512;
  const io::File from(file, O_RDONLY);
  const io::File to(csv, O_WRONLY | O_CREAT | O_TRUNC);
  std::vector<std::vector<std::byte>> blocks(starts.size());
  std::string lines = csv_header(layout);
  for (Index first = 0, written = 0; !lines.empty(); first += block_lines) {
    to.write(written, bytes_of(lines));
    written += std::ssize(lines);
    for (std::size_t d = 0; d < blocks.size(); ++d) {
      const io::Dataset& dataset = layout.datasets[d];
      const Index offset = first * dataset.line_bytes();
      blocks[d].resize(
          std::clamp<Index>(dataset.bytes() - offset, 0, block_lines * dataset.line_bytes()));
      from.read(starts[d] + offset, blocks[d]);
    }
    lines = csv_lines(layout, first, {blocks.begin(), blocks.end()});
  }
  to.sync();
}

void check_output(const fs::path& output, const std::vector<fs::path>& inputs) {
  if (!io::has_hdf5_extension(output) && !io::has_extension(output, ".csv")) {
    fail("the output ", output.string(), " must end in .h5 or .csv");
  }
  if (TORSOR_HAS_HDF5 == 0 && io::has_hdf5_extension(output)) {
    fail("this build has no HDF5. Write a .csv file instead");
  }
  if (output.has_parent_path() && !fs::is_directory(output.parent_path())) {
    fail("the output's folder ", output.parent_path().string(), " does not exist");
  }
  std::error_code absent;
  for (const fs::path& input : inputs) {
    if (fs::equivalent(input, output, absent) ||
        fs::equivalent(input.parent_path(), output.string() + ".partial", absent)) {
      fail("the output ", output.string(), " is also an input");
    }
  }
  if (fs::exists(output) && !fs::is_regular_file(output)) {
    fail("the output ", output.string(), " is not an ordinary file");
  }
}

} // namespace torsor::detail::batch
