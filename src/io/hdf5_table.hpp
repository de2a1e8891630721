#pragma once

#include "io/binary_table.hpp"
#include "io/hdf5_file.hpp"

namespace torsor::detail::io {

/// The axis of a dataset that counts its rows.
enum class RowAxis : std::uint8_t { first, last };

/// A dataset of plain values, or a compound one whose members are the columns. Throws unless all
/// its values are there. With `is_reversed` the axes of a row are taken in MATLAB's order.
BinaryTable dataset_table(const Hdf5File& file, const std::string& dataset, const Request& request,
                          RowAxis axis = RowAxis::first, bool is_reversed = false);

/// Whether DataFrame.to_hdf wrote this group.
bool is_pandas_table(const Hdf5File& file, const std::string& group);

BinaryTable pandas_table(const Hdf5File& file, const std::string& group, const Request& request);

} // namespace torsor::detail::io
