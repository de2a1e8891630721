#pragma once

#include "io/hdf5_handle.hpp"

#include <gtest/gtest.h>

#include <filesystem>
#include <map>
#include <vector>

namespace torsor::test {

using detail::io::Handle;

/// Adds a dataset, compressed if it has a chunk shape. Without values it is never written.
inline void add_dataset(const std::string& file, const char* name, hid_t type,
                        const std::vector<hsize_t>& shape, const void* values,
                        hid_t values_type = H5T_NATIVE_DOUBLE,
                        const std::vector<hsize_t>& chunk = {}) {
  const Handle opened(std::filesystem::exists(file)
                          ? H5Fopen(file.c_str(), H5F_ACC_RDWR, H5P_DEFAULT)
                          : H5Fcreate(file.c_str(), H5F_ACC_EXCL, H5P_DEFAULT, H5P_DEFAULT));
  const int rank = static_cast<int>(shape.size());
  const Handle space(H5Screate_simple(rank, shape.data(), nullptr));
  const Handle links(H5Pcreate(H5P_LINK_CREATE));
  H5Pset_create_intermediate_group(links.get(), 1);
  const Handle storage(H5Pcreate(H5P_DATASET_CREATE));
  if (!chunk.empty()) {
    H5Pset_chunk(storage.get(), rank, chunk.data());
    H5Pset_deflate(storage.get(), 1);
  }
  const Handle dataset(
      H5Dcreate2(opened.get(), name, type, space.get(), links.get(), storage.get(), H5P_DEFAULT));
  ASSERT_TRUE(dataset);
  if (values != nullptr) {
    ASSERT_GE(H5Dwrite(dataset.get(), values_type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values), 0);
  }
}

struct StoredDataset {
  std::size_t value_bytes;
  std::vector<hsize_t> shape;
  std::vector<double> values; ///< none for text

  friend bool operator==(const StoredDataset& a, const StoredDataset& b) = default;
};

using StoredFile = std::map<std::string, StoredDataset>;

/// Those of the root group. There are none unless HDF5 can open the file.
inline StoredFile datasets_in(const std::string& file) {
  const detail::io::QuietHdf5 quiet;
  const auto read = [](hid_t group, const char* name, const H5L_info_t* /*link*/, void* all) {
    const Handle dataset(H5Dopen2(group, name, H5P_DEFAULT));
    if (!dataset) {
      return herr_t{0};
    }
    const Handle space(H5Dget_space(dataset.get()));
    StoredDataset& stored = (*static_cast<StoredFile*>(all))[name];
    stored.value_bytes = H5Tget_size(Handle(H5Dget_type(dataset.get())).get());
    stored.shape.resize(H5Sget_simple_extent_ndims(space.get()));
    H5Sget_simple_extent_dims(space.get(), stored.shape.data(), nullptr);
    stored.values.resize(H5Sget_simple_extent_npoints(space.get()));
    if (H5Dread(dataset.get(), H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT,
                stored.values.data()) < 0) {
      stored.values.clear();
    }
    return herr_t{0};
  };
  StoredFile all;
  const Handle opened(H5Fopen(file.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT));
  H5Literate(opened.get(), H5_INDEX_NAME, H5_ITER_INC, nullptr, read, &all);
  return all;
}

} // namespace torsor::test
