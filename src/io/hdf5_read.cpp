#include "io/hdf5.hpp"
#include "io/hdf5_handle.hpp"
#include "io/numbers.hpp"

#include <cstring>

namespace torsor::detail::io {
namespace {

namespace fs = std::filesystem;

/// A header can claim any size, whatever the file's own.
constexpr Index most_rows = Index{1} << 40;

/// With their paths from the root.
std::vector<std::string> datasets_below(const Handle& file, const std::string& group) {
  struct Search {
    fs::path group;
    std::vector<std::string> names;
  } search{fs::path("/") / group, {}};
  const auto collect = [](hid_t from, const char* name, const H5L_info_t* link, void* data) {
    auto& [prefix, names] = *static_cast<Search*>(data);
    if (link->type != H5L_TYPE_EXTERNAL && Handle(H5Dopen2(from, name, H5P_DEFAULT))) {
      names.push_back(prefix / name);
    }
    return herr_t{0};
  };
  H5Lvisit_by_name(file.get(), search.group.c_str(), H5_INDEX_NAME, H5_ITER_INC, collect, &search,
                   H5P_DEFAULT);
  return search.names;
}

std::string listed(std::vector<std::string> names) {
  constexpr std::size_t most_listed = 40;
  if (const std::size_t count = names.size(); count > most_listed) {
    names.resize(most_listed);
    names.push_back(text("and ", count - most_listed, " more"));
  }
  return names.empty() ? "none" : join(names);
}

std::optional<std::string> named(const std::vector<std::string>& paths, const fs::path& group,
                                 const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    for (const std::string& candidate : paths) {
      if (const fs::path path = candidate;
          path.parent_path() / "" == group / "" && plain_name(path.filename()) == name) {
        return candidate;
      }
    }
  }
  return std::nullopt;
}

std::string chosen_dataset(const Handle& file, const std::string& name, const std::string& given) {
  const fs::path path = fs::path("/") / given;
  if (Handle(H5Dopen2(file.get(), path.c_str(), H5P_DEFAULT))) {
    return path;
  }
  const std::vector<std::string> inside = datasets_below(file, given);
  if (inside.size() == 1) {
    return inside.front();
  }
  if (const auto boxes = named(inside, path, {"boxes"})) {
    return *boxes;
  }
  if (inside.empty() && !given.empty()) {
    fail(name, " has no dataset ", given, ". It has: ", listed(datasets_below(file, "")));
  }
  fail(name, " holds ", inside.size(), " datasets, so name one as ", name,
       ":/dataset. It has: ", listed(inside));
}

/// The index of a chunked dataset would otherwise grow in memory as it is read.
Handle with_small_metadata_cache() {
  Handle access(H5Pcreate(H5P_FILE_ACCESS));
  H5AC_cache_config_t cache{};
  cache.version = H5AC__CURR_CACHE_CONFIG_VERSION;
  H5Pget_mdc_config(access.get(), &cache);
  cache.min_size = cache.initial_size = cache.max_size = 64 << 10;
  H5Pset_mdc_config(access.get(), &cache);
  return access;
}

class Hdf5Source : public Source {
public:
  Hdf5Source(const Handle& file, const fs::path& path, const std::string& dataset, Budget& budget) {
    name = text(path.string(), ':', dataset);
    const Handle plain(H5Dopen2(file.get(), dataset.c_str(), H5P_DEFAULT));
    const Handle space(H5Dget_space(plain.get()));
    extents_.resize(std::max(H5Sget_simple_extent_ndims(space.get()), 0));
    H5Sget_simple_extent_dims(space.get(), extents_.data(), nullptr);
    shape.assign(extents_.begin(), extents_.end());
    if (std::ranges::any_of(extents_, [](hsize_t extent) { return extent > most_rows; })) {
      fail(name, " has shape ", shape_text(shape), ", but an axis may have at most 2^40 rows");
    }
    type_ = Handle(H5Dget_type(plain.get()));
    single_precision = kind() == H5T_FLOAT && H5Tget_size(type_.get()) <= sizeof(float);
    fingerprint = text(dataset, ' ', shape_text(shape), ' ', fs::file_size(path), ' ',
                       fs::last_write_time(path).time_since_epoch().count());
    access_ = with_cache(plain, budget);
  }

  /// HDF5 takes a new size of cache only once every handle to the dataset is closed.
  void open(const Handle& file, const std::string& dataset) {
    data_ = Handle(H5Dopen2(file.get(), dataset.c_str(), access_.get()));
    H5D_space_status_t status = H5D_SPACE_STATUS_ERROR;
    H5Dget_space_status(data_.get(), &status);
    if (status == H5D_SPACE_STATUS_NOT_ALLOCATED && std::ranges::count(extents_, 0) == 0) {
      fail(name, " has shape ", shape_text(shape), ", but its values were never written");
    }
  }

  H5T_class_t kind() const { return H5Tget_class(type_.get()); }

  void read(Index first, Index count, std::variant<float*, double*> values) override {
    const QuietHdf5 quiet;
    for (Index done = 0; done < count; done += rows_at_once_) {
      std::visit(
          [&](auto* to) {
            read_along(0, first + done, std::min(rows_at_once_, count - done), native_type(to),
                       to + done * width());
          },
          values);
    }
  }

  /// For a list of any type, also one that is stored as a row or a column.
  void append_to(Annotation& annotation, Index rows) {
    if (shape != Shape{rows} && shape != Shape{rows, 1} && shape != Shape{1, rows}) {
      fail(name, " has shape ", shape_text(shape), ", but must have (", rows,
           "), as the boxes have");
    }
    annotation.reserve(rows);
    const bool is_text = kind() == H5T_STRING;
    if (is_text && H5Tis_variable_str(type_.get()) > 0) {
      for_each_value<char*>(type_.get(), 1, rows, [&](char** word) {
        const std::unique_ptr<char, decltype(&H5free_memory)> owner(*word, H5free_memory);
        return annotation.append(*word != nullptr ? *word : "");
      });
    } else if (const std::size_t size = H5Tget_size(type_.get()); is_text && size <= 4096) {
      for_each_value<char>(type_.get(), size, rows, [&](const char* word) {
        const std::string_view padded(word, strnlen(word, size));
        return annotation.append(padded.substr(0, padded.find_last_not_of(' ') + 1));
      });
    } else if (kind() == H5T_INTEGER && annotation.holds_text()) { // a timestamp may need 64 bits
      for_each_value<Index>(H5T_NATIVE_INT64, 1, rows,
                            [&](const Index* id) { return annotation.append(shortest(*id)); });
    } else if (kind() == H5T_INTEGER || kind() == H5T_FLOAT || kind() == H5T_ENUM) {
      for_each_value<double>(H5T_NATIVE_DOUBLE, 1, rows,
                             [&](const double* value) { return annotation.append(*value); });
    } else {
      fail(name, " holds neither numbers nor short strings");
    }
  }

private:
  static hid_t native_type(float* /*values*/) { return H5T_NATIVE_FLOAT; }
  static hid_t native_type(double* /*values*/) { return H5T_NATIVE_DOUBLE; }

  /// A compressed chunk is read whole. The cache holds those that one row lies in, if it can.
  Handle with_cache(const Handle& dataset, Budget& budget) {
    const Handle layout(H5Dget_create_plist(dataset.get()));
    std::vector<hsize_t> chunk(extents_.size());
    Handle access(H5Pcreate(H5P_DATASET_ACCESS));
    Index cache = 0;
    if (H5Pget_chunk(layout.get(), static_cast<int>(chunk.size()), chunk.data()) > 0) {
      const Index bytes = element_count(Shape(chunk.begin(), chunk.end())) *
                          static_cast<Index>(H5Tget_size(type_.get()));
      rows_at_once_ = 32 * static_cast<Index>(chunk.front());
      const bool compressed = H5Pget_nfilters(layout.get()) > 0;
      cache = std::max(std::min(64 * bytes, budget.total() / 16), compressed ? bytes : 0);
      budget.claim(1, 1 + cache + (compressed ? 2 * bytes : 0), "a compressed chunk of " + name);
    }
    H5Pset_chunk_cache(access.get(), H5D_CHUNK_CACHE_NSLOTS_DEFAULT, cache, 1);
    return access;
  }

  void read_along(int axis, Index first, Index count, hid_t type, void* values) const {
    std::vector<hsize_t> start(extents_.size());
    std::vector<hsize_t> counts = extents_;
    start[axis] = first;
    counts[axis] = count;
    const Handle region(H5Dget_space(data_.get()));
    const Handle memory(H5Screate_simple(static_cast<int>(counts.size()), counts.data(), nullptr));
    if (count > 0 &&
        (H5Sselect_hyperslab(region.get(), H5S_SELECT_SET, start.data(), nullptr, counts.data(),
                             nullptr) < 0 ||
         H5Dread(data_.get(), type, memory.get(), region.get(), H5P_DEFAULT, values) < 0)) {
      fail("cannot read rows ", first, " to ", first + count - 1, " of ", name,
           ": it is damaged, or needs a filter that HDF5 lacks here");
    }
  }

  template <class Value, class Append>
  void for_each_value(hid_t type, std::size_t width, Index rows, const Append& append) const {
    constexpr Index block = 1024;
    std::vector<Value> values(block * width);
    for (Index row = 0; row < rows; ++row) {
      if (row % block == 0) {
        read_along(shape[0] == rows ? 0 : 1, row, std::min(block, rows - row), type,
                   static_cast<void*>(values.data()));
      }
      if (const char* const problem = append(&values[row % block * width])) {
        fail(name, ", row ", row, ": the value ", problem);
      }
    }
  }

  std::vector<hsize_t> extents_;
  Index rows_at_once_ = most_rows; ///< HDF5 takes kilobytes for each chunk that a read touches
  Handle type_, access_, data_;
};

} // namespace

BoxTable open_hdf5(const fs::path& path, const std::string& dataset, const Request& request) {
  const QuietHdf5 quiet;
  const Handle file(H5Fopen(path.c_str(), H5F_ACC_RDONLY, with_small_metadata_cache().get()));
  if (!file) {
    fail(path.string(), " is not an HDF5 file, is damaged, or is being written");
  }
  const std::string chosen = chosen_dataset(file, path, dataset);
  const auto rows = std::make_shared<Hdf5Source>(file, path, chosen, request.budget);
  if (rows->kind() != H5T_FLOAT && rows->kind() != H5T_INTEGER) {
    fail(rows->name, " holds neither floating-point numbers nor integers");
  }
  rows->shape = shape_in_format(rows->name, rows->shape, request.formats);
  rows->open(file, chosen);

  BoxTable table{rows, {}};
  const fs::path group = fs::path(chosen).parent_path();
  for (const Field field : request.fields) {
    if (const auto beside = named(datasets_below(file, group), group, names_of(field))) {
      Budget while_reading = request.budget;
      Hdf5Source column(file, path, *beside, while_reading);
      column.open(file, *beside);
      column.append_to(table[field].emplace(field, rows->name, request.budget), rows->rows());
    }
  }
  return table;
}

std::string hdf5_attribute(const fs::path& file, const char* name) {
  const QuietHdf5 quiet;
  const Handle opened(H5Fopen(file.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT));
  const Handle attribute(H5Aopen(opened.get(), name, H5P_DEFAULT));
  char* value = nullptr;
  if (H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute.get())).get()) == 1) {
    H5Aread(attribute.get(), text_type().get(), static_cast<void*>(&value));
  }
  const std::unique_ptr<char, decltype(&H5free_memory)> owner(value, H5free_memory);
  return value != nullptr ? value : "";
}

} // namespace torsor::detail::io
