#pragma once

#include <torsor/tensor/tensor.hpp>

#include <functional>

/// Whole inputs, named as on the command line, as float64 tensors on the host. A file that cannot
/// be read throws Error, with the line or the dataset.
namespace torsor::batch {

struct ReadOptions {
  std::string columns = {};                          ///< as --columns
  std::function<void(const std::string&)> note = {}; ///< is told what had to be assumed
};

/// (N, 8, 3), (N, 10) or (N, 7), as the file has them.
Tensor read_boxes(const std::string& input, const ReadOptions& options = {});

/// Rows in one of the layouts, each of which names its columns, as "t x y z" does. A header may
/// have them in another order. Without one, the number of values chooses.
Tensor read_table(const std::string& input, const std::vector<std::string>& layouts,
                  const ReadOptions& options = {});

} // namespace torsor::batch
