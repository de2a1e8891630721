#include "io/hdf5.hpp"
#include "io/hdf5_handle.hpp"

#include <unistd.h>

namespace torsor::detail::io {
namespace {

std::vector<std::string> dataset_names(const Handle& file) {
  std::vector<std::string> names;
  const auto collect = [](hid_t group, const char* name, const H5L_info_t* /*link*/, void* list) {
    if (Handle(H5Dopen2(group, name, H5P_DEFAULT))) {
      static_cast<std::vector<std::string>*>(list)->push_back(text('/', name));
    }
    return herr_t{0};
  };
  H5Lvisit(file.get(), H5_INDEX_NAME, H5_ITER_INC, collect, &names);
  return names;
}

Shape shape_of(const Handle& dataset) {
  const Handle space(H5Dget_space(dataset.get()));
  hsize_t extents[H5S_MAX_RANK];
  const int rank = H5Sget_simple_extent_dims(space.get(), extents, nullptr);
  Shape shape(extents, extents + std::max(rank, 0));
  return shape;
}

/// A header can claim any size, whatever the file's own.
void require_room(const Array& array) {
  const Index memory = Index{sysconf(_SC_PHYS_PAGES)} * sysconf(_SC_PAGESIZE);
  if (array.rows() < 0 || array.rows() > memory / Index{sizeof(double)} / array.width()) {
    fail(array.source, " has shape ", shape_text(array.shape), ", which does not fit in memory");
  }
}

} // namespace

Array read_hdf5(const std::filesystem::path& file, std::string dataset, const RowFormats& formats) {
  silence_hdf5();
  const Handle opened(H5Fopen(file.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT));
  if (!opened) {
    fail(file.string(), " is not an HDF5 file, is damaged, or is being written");
  }
  if (dataset.empty()) {
    const std::vector<std::string> names = dataset_names(opened);
    if (names.size() != 1) {
      fail(file.string(), " holds ", names.size(), " datasets, so name one as ", file.string(),
           ":/dataset. It has: ", names.empty() ? "none" : join(names));
    }
    dataset = names.front();
  }
  const Handle data(H5Dopen2(opened.get(), dataset.c_str(), H5P_DEFAULT));
  if (!data) {
    fail(file.string(), " has no dataset ", dataset, ". It has: ", join(dataset_names(opened)));
  }

  Array array{text(file.string(), ':', dataset), shape_of(data), {}};
  const Handle type(H5Dget_type(data.get()));
  const H5T_class_t kind = H5Tget_class(type.get());
  if (kind != H5T_FLOAT && kind != H5T_INTEGER) {
    fail(array.source, " holds neither floating-point numbers nor integers");
  }
  require_rows(array.source, array.shape, formats);
  require_room(array);

  array.single_precision = kind == H5T_FLOAT && H5Tget_size(type.get()) <= sizeof(float);
  array.values.resize(element_count(array.shape));
  if (!array.values.empty() && H5Dread(data.get(), H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT,
                                       array.values.data()) < 0) {
    fail("cannot read ", array.source, ": it is damaged, or needs a filter that HDF5 lacks here");
  }
  return array;
}

} // namespace torsor::detail::io
