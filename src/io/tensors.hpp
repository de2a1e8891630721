#pragma once

#include "io/array.hpp"
#include "io/writer.hpp"

#include <torsor/tensor/tensor.hpp>

#include <variant>

namespace torsor::detail::io {

/// Shares the array's memory.
inline Tensor as_tensor(const Array& array) {
  return Tensor::wrap(array.values.data(), float64, array.shape);
}

/// A Writer for tensors of float32 or float64, on any device.
class TensorWriter {
public:
  TensorWriter(const Destination& destination, const ResultLayout& layout, DType dtype) {
    if (dtype == float32) {
      writer_ = open_writer<float>(destination, layout);
    } else {
      writer_ = open_writer<double>(destination, layout);
    }
  }

  /// The next whole rows of each dataset.
  void append(std::vector<Tensor> tensors) {
    const auto append_to = [&]<class T>(const std::unique_ptr<Writer<T>>& writer) {
      typename Writer<T>::Block block;
      for (Tensor& tensor : tensors) {
        tensor = tensor.to(Device::cpu()).contiguous();
        block.emplace_back(tensor.data<T>(), tensor.size());
      }
      writer->append(block);
    };
    std::visit(append_to, writer_);
  }

  void finish() {
    std::visit([](const auto& writer) { writer->finish(); }, writer_);
  }

private:
  std::variant<std::unique_ptr<Writer<float>>, std::unique_ptr<Writer<double>>> writer_;
};

} // namespace torsor::detail::io
