#include "io/hdf5.hpp"
#include "io/hdf5_handle.hpp"

#include <ios>
#include <type_traits>

namespace torsor::detail::io {
namespace {

/// Raised when a reader of earlier files would misread new ones.
constexpr int format_version = 1;

void require(bool succeeded) {
  if (!succeeded) {
    throw std::ios::failure("HDF5");
  }
}

Handle checked(hid_t id) {
  require(id >= 0);
  return Handle(id);
}

Handle space_of(const std::vector<hsize_t>& extents) {
  return checked(H5Screate_simple(static_cast<int>(extents.size()), extents.data(), nullptr));
}

void set_attribute(const Handle& file, const char* name, hid_t type, const void* value) {
  const Handle scalar = checked(H5Screate(H5S_SCALAR));
  const Handle attribute =
      checked(H5Acreate2(file.get(), name, type, scalar.get(), H5P_DEFAULT, H5P_DEFAULT));
  require(H5Awrite(attribute.get(), type, value) >= 0);
}

void set_attribute(const Handle& file, const char* name, const char* value) {
  const Handle type = checked(H5Tcopy(H5T_C_S1));
  require(H5Tset_size(type.get(), H5T_VARIABLE) >= 0 &&
          H5Tset_cset(type.get(), H5T_CSET_UTF8) >= 0);
  set_attribute(file, name, type.get(), static_cast<const void*>(&value));
}

template <class T>
class Hdf5Writer : public Writer<T> {
public:
  Hdf5Writer(const std::filesystem::path& path, const ResultLayout& layout)
      : file_(checked(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT))) {
    set_attribute(file_, "format_version", H5T_NATIVE_INT, &format_version);
    set_attribute(file_, "torsor_version", TORSOR_VERSION_STRING);
    set_attribute(file_, "command", layout.command.c_str());
    for (const Dataset& dataset : layout.datasets) {
      const std::vector<hsize_t> extents(dataset.shape.begin(), dataset.shape.end());
      targets_.push_back(
          {checked(H5Dcreate2(file_.get(), dataset.name.c_str(), type_, space_of(extents).get(),
                              H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT)),
           extents, element_count(std::span(dataset.shape).subspan(1))});
    }
  }

  void append(const typename Writer<T>::Block& block) override {
    for (std::size_t d = 0; d < block.size(); ++d) {
      if (!block[d].empty()) {
        append(targets_[d], block[d]);
      }
    }
  }

  void finish() override {
    for (Target& target : targets_) {
      require(target.dataset.close());
    }
    require(file_.close());
  }

private:
  struct Target {
    Handle dataset;
    std::vector<hsize_t> extents;
    Index row_width;
    hsize_t rows_written = 0;
  };

  void append(Target& target, std::span<const T> values) {
    std::vector<hsize_t> start(target.extents.size());
    std::vector<hsize_t> count = target.extents;
    start.front() = target.rows_written;
    count.front() = values.size() / target.row_width;
    const Handle region = space_of(target.extents);
    require(H5Sselect_hyperslab(region.get(), H5S_SELECT_SET, start.data(), nullptr, count.data(),
                                nullptr) >= 0);
    require(H5Dwrite(target.dataset.get(), type_, space_of(count).get(), region.get(), H5P_DEFAULT,
                     values.data()) >= 0);
    target.rows_written += count.front();
  }

  hid_t type_ = std::is_same_v<T, float> ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE;
  Handle file_;
  std::vector<Target> targets_;
};

} // namespace

template <class T>
std::unique_ptr<Writer<T>> open_hdf5_writer(const std::filesystem::path& file,
                                            const ResultLayout& layout) {
  silence_hdf5();
  return std::make_unique<Hdf5Writer<T>>(file, layout);
}

template std::unique_ptr<Writer<float>> open_hdf5_writer(const std::filesystem::path&,
                                                         const ResultLayout&);
template std::unique_ptr<Writer<double>> open_hdf5_writer(const std::filesystem::path&,
                                                          const ResultLayout&);

} // namespace torsor::detail::io
