#include "batch/workspace.hpp"

#include "batch/result_file.hpp"
#include "io/hash.hpp"

#include <torsor/core/version.hpp>

#include <link.h>

#include <numeric>

namespace torsor::detail::batch {
namespace {

/// Of the notes in the binary that holds this code. Among them is the linker's build ID.
std::uint64_t hash_of_binary() {
  const auto visit = [](dl_phdr_info* binary, std::size_t /*size*/, void* result) {
    const auto here = reinterpret_cast<std::uintptr_t>(&hash_of_binary);
    bool holds_this_code = false;
    io::Hash notes;
    for (const auto& segment : std::span(binary->dlpi_phdr, binary->dlpi_phnum)) {
      const std::uintptr_t start = binary->dlpi_addr + segment.p_vaddr;
      holds_this_code = holds_this_code || here - start < segment.p_memsz;
      if (segment.p_type == PT_NOTE) { // NOLINTNEXTLINE(performance-no-int-to-ptr)
        notes.add(std::span(reinterpret_cast<const char*>(start), segment.p_memsz));
      }
    }
    *static_cast<std::uint64_t*>(result) = notes.value;
    return holds_this_code ? 1 : 0;
  };
  std::uint64_t hash = 0;
  dl_iterate_phdr(visit, &hash);
  return hash;
}

void read_into(const Tensor& rows, io::Source& source, Index first) {
  if (rows.dtype() == float32) {
    source.read(first, rows.shape(0), rows.data<float>());
  } else {
    source.read(first, rows.shape(0), rows.data<double>());
  }
}

Dims shape_with(const io::Source& source, Index rows) {
  Dims shape = source.shape;
  shape[0] = rows;
  return shape;
}

} // namespace

Workspace::Workspace(const Options& options, const std::vector<std::string>& inputs,
                     const Ranks& ranks)
    : options_(options), is_root_(ranks.is_root()),
      executor_(options.executor.value_or(Device::kokkos_default())), budget_(options.memory) {
  if (options.memory < (1 << 20)) {
    fail("--memory must be at least 1M, but is ", options.memory, " bytes");
  }
  if (options.precision && !options.precision->is_floating()) {
    fail("the precision must be float32 or float64, but is ", *options.precision);
  }
  if (options.resume && options.output.empty()) {
    fail("--resume needs an output, beside which a job keeps its finished chunks");
  }
  std::vector<std::filesystem::path> files;
  for (const std::string& input : inputs) {
    const std::filesystem::file_status file = status(files.emplace_back(io::Location(input).file));
    if (ranks.size() > 1 && is_other(file)) {
      fail(input, " is a pipe or a device, which several ranks cannot all read");
    }
  }
  if (!options.output.empty()) {
    check_output(options.output, files);
  }
}

std::shared_ptr<io::Source> Workspace::open_array(const std::string& argument,
                                                  const io::RowFormats& formats) {
  auto source = io::open_array(io::Location(argument), formats, budget_);
  enter(*source);
  return source;
}

io::BoxTable Workspace::open_boxes(const std::string& argument,
                                   const std::vector<io::Field>& fields) {
  io::BoxTable table = io::open_boxes(io::Location(argument), fields, budget_);
  enter(*table.boxes);
  for (const io::Field field : fields) {
    io::Hash hash;
    if (const io::Annotation* column = table.find(field)) {
      hash.add(column->values()).add(join(column->names(), "\n"));
    }
    depend_on(text(hash.value));
  }
  return table;
}

void Workspace::enter(const io::Source& source) {
  if (source.rows() == 0) {
    note(source.name + " has no rows");
  }
  single_precision_.push_back(source.single_precision);
  depend_on(source.fingerprint);
}

void Workspace::depend_on(const std::string& fingerprint) {
  fingerprints_ +=
      text("input ", single_precision_.size(), ": ", io::Hash().add(fingerprint).value, '\n');
}

void Workspace::note(const std::string& message) const {
  if (is_root_ && options_.note) {
    options_.note(message);
  }
}

DType Workspace::dtype() const {
  const bool single =
      !single_precision_.empty() && std::ranges::count(single_precision_, false) == 0;
  return options_.precision.value_or(single ? float32 : float64);
}

std::string Workspace::signature(const Job& job) const {
  const BuildInfo build = build_info();
  return text("the build: ", build.version, ' ', build.kokkos_version, ' ', build.compiler, ' ',
              build.vector_bits, ' ', hash_of_binary(),
              "\nthe back end: ", executor_.device().is_cpu() ? "cpu" : "cuda",
              "\nan option: ", job.settings, ' ', dtype(), ' ', options_.keep_invalid, '\n',
              fingerprints_);
}

Index Workspace::units_that_fit(Index bytes_each, Index fixed) const {
  require_room(1, fixed + bytes_each, "the smallest chunk");
  const Index worthwhile = Index{executor_.device().is_cpu() ? 32 : 512} << 20;
  return std::max<Index>(std::min(working_memory() - fixed, worthwhile) / bytes_each, 1);
}

void Workspace::require_room(Index count, Index bytes_each, const std::string& what) const {
  if (count > working_memory() / bytes_each) {
    budget_.refuse(1.5 * static_cast<double>(count) * static_cast<double>(bytes_each), what);
  }
}

Tensor Workspace::read(io::Source& source, Chunk rows) const {
  Tensor values = Tensor::empty(shape_with(source, rows.size()), dtype());
  read_into(values, source, rows.first);
  return values;
}

Tensor Workspace::read(io::Source& source, std::span<const Index> rows) const {
  constexpr Index window_rows = 512;
  std::vector<Index> order(rows.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](Index i) { return rows[i]; });

  Tensor values = Tensor::empty(shape_with(source, std::ssize(rows)), dtype());
  const Tensor window = Tensor::empty(shape_with(source, window_rows), dtype());
  const Index row_bytes = source.width() * dtype().size();
  for (auto next = order.begin(); next != order.end();) {
    const Index first = rows[*next];
    const auto end =
        std::find_if(next, order.end(), [&](Index i) { return rows[i] >= first + window_rows; });
    read_into(window.slice(0, 0, rows[end[-1]] - first + 1), source, first);
    for (; next != end; ++next) {
      std::copy_n(bytes_of(window).data() + (rows[*next] - first) * row_bytes, row_bytes,
                  static_cast<std::byte*>(values.data()) + *next * row_bytes);
    }
  }
  return values;
}

} // namespace torsor::detail::batch
