#include "batch/output.hpp"
#include "batch/result_file.hpp"

#include <torsor/batch/write.hpp>

#include <unistd.h>

#include <algorithm>

namespace torsor::detail::batch {
namespace {

namespace fs = std::filesystem;

io::Dataset dataset_of(const NamedArray& array, const std::vector<NamedArray>& all) {
  const auto& [name, values] = array;
  if (name.empty() || name == "." || name.find_first_of(std::string_view("/\0", 2)) != name.npos ||
      std::ranges::count(all, name, &NamedArray::name) > 1) {
    fail("write_arrays needs distinct names without a slash, but got \"", name, '"');
  }
  if (values.rank() == 0 || (!values.dtype().is_floating() && values.dtype() != int64)) {
    fail("write_arrays: ", name, " must be rows of float32, float64 or int64, but has shape ",
         values.shape(), " and dtype ", values.dtype());
  }
  return {name,
          values.dtype() == float32   ? io::ValueType::float32
          : values.dtype() == float64 ? io::ValueType::float64
                                      : io::ValueType::int64,
          {values.shape().begin(), values.shape().end()},
          {}};
}

/// All that the ranks must agree on.
std::string outline_of(const fs::path& file, const std::vector<NamedArray>& arrays) {
  std::string outline = file.string() + " with";
  for (const auto& [name, values] : arrays) {
    outline += text(' ', name, ' ', values.dtype(), ' ', values.shape().part(1, values.rank()));
  }
  return outline;
}

} // namespace
} // namespace torsor::detail::batch

namespace torsor::batch {

void write_arrays(const Communicator& communicator, const std::filesystem::path& file,
                  const std::vector<NamedArray>& arrays, const WriteOptions& options) {
  using namespace detail::batch;
  using detail::fail;
  using detail::Index;
  const Ranks ranks(communicator);
  detail::io::ResultLayout layout;
  std::vector<Index> rows;
  ranks.together([&] {
    for (const NamedArray& array : arrays) {
      rows.push_back(layout.datasets.emplace_back(dataset_of(array, arrays)).shape.front());
    }
  });
  const std::string expected = ranks.from_root([&] { return outline_of(file, arrays); });
  ranks.together([&] {
    if (const std::string own = outline_of(file, arrays); own != expected) {
      fail("write_arrays: rank 0 writes ", expected, ", but rank ", ranks.rank(), ' ', own);
    }
  });
  const std::vector<Index> firsts = ranks.sums_of_lower_ranks(rows);
  for (std::size_t d = 0; const Index total : ranks.sums(rows)) {
    layout.datasets[d++].shape.front() = total;
  }

  const Options rules{.output = file, .force = options.force};
  const fs::path unfinished = ranks.from_root([&] {
    const Output output(rules);
    if (!output.is_hdf5() || TORSOR_HAS_HDF5 == 0) {
      fail("write_arrays needs a build with HDF5, and a file that ends in .h5, but got ",
           file.string());
    }
    output.check();
    if (fs::exists(output.path()) && !options.force) {
      fail(file.string(), " exists. Set WriteOptions::force to replace it");
    }
    return detail::text(fs::absolute(output.path()).string(), ".partial-", getpid());
  });
  try {
    ResultFile result(unfinished, layout);
    result.starts = detail::unpacked<Index>(ranks.from_root([&] {
      result.create(true, {{"torsor_version", TORSOR_VERSION_STRING}});
      return detail::packed(result.starts);
    }));
    ranks.together([&] {
      for (std::size_t d = 0; d < arrays.size(); ++d) {
        const Tensor values = arrays[d].values.to(Device::cpu()).contiguous();
        values.executor().fence();
        result.write(d, firsts[d] * layout.datasets[d].row_bytes(), bytes_of(values));
      }
      result.sync();
    });
    ranks.from_root([&] {
      result.seal_hdf5();
      Output(rules).publish(unfinished);
      return "";
    });
  } catch (...) {
    std::error_code absent;
    fs::remove(unfinished, absent);
    throw;
  }
}

} // namespace torsor::batch
