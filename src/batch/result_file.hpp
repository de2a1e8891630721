#pragma once

#include "batch/job.hpp"
#include "io/hdf5.hpp"

/// The file in the journal that holds every dataset as one run of bytes. It becomes the HDF5
/// output, or the CSV output is made from it.
namespace torsor::detail::batch {

/// Returns where each dataset starts. No reader takes the file for HDF5 until it is sealed.
std::vector<Index> create_result(const std::filesystem::path& file, const io::ResultLayout& layout,
                                 bool as_hdf5, const io::Attributes& attributes);

void seal_hdf5(const std::filesystem::path& file);

void convert_to_csv(const std::filesystem::path& file, const io::ResultLayout& layout,
                    const std::vector<Index>& starts, const std::filesystem::path& csv);

/// Throws if a result could not go there, or would destroy an input.
void check_output(const std::filesystem::path& output,
                  const std::vector<std::filesystem::path>& inputs);

} // namespace torsor::detail::batch
