#include "batch/lie_columns.hpp"
#include "batch/workspace.hpp"

#include <torsor/dispatch/tensor.hpp>

namespace torsor::detail::batch {
namespace {

/// The gradient of an input with one row is summed in blocks of this many rows, and then block by
/// block, so that its bits do not depend on the chunks.
constexpr Index summed_block = 512;

class GroupJob : public Job {
public:
  GroupJob(Workspace& workspace, const LieJob& given)
      : workspace_(workspace), given_(given), op_(signature(given.op)) {
    settings = text("lie ", name(given.group), ' ', op_.name, given.padded ? " --padded" : "");
    if (std::ssize(given.inputs) != op_.inputs) {
      fail(op_.name, " takes ", op_.inputs, " inputs (", op_.names(0, op_.inputs), "), but got ",
           given.inputs.size());
    }
    Index width = 0;
    for (int i = 0; i < op_.inputs; ++i) {
      inputs_.push_back(
          workspace.open_array(given.inputs[i], lie_formats(op_.arguments[i].kind, given.group)));
      width += inputs_.back()->width();
      checks.emplace_back(workspace, inputs_.back(), [this, i](const Tensor& rows) {
        return described(invalid_lie_rows(given_.group, op_.arguments[i].kind, rows));
      });
    }
    count_rows();
    // An empty batch shows the shapes of the outputs.
    Tensors none = load({0, 0});
    for (Tensor& input : none) {
      input = input.expand(Dims{0} + input.shape().part(1, input.rank()));
    }
    for (const Tensor& output : apply(none)) {
      add_output(output.shape());
      width += layout.datasets.back().row_bytes() / workspace.dtype().size();
    }
    unit_rows_ = std::ranges::count(routes, Route::concluded) > 0 ? summed_block : 1;
    units = (rows_ + unit_rows_ - 1) / unit_rows_;
    chunk_units_ =
        workspace.units_that_fit(unit_rows_ * (2 * width * workspace.dtype().size() + 2));
  }

  Index farthest(Index first) const override { return first + chunk_units_; }
  Index work(Chunk chunk) const override { return rows_of(chunk).size(); }
  Placement placement(Chunk chunk) const override { return Job::placement(rows_of(chunk)); }

  Tensors load(Chunk chunk) const override {
    Tensors tensors;
    for (const auto& input : inputs_) {
      tensors.push_back(workspace_.read(*input, input->rows() == 1 ? Chunk{0, 1} : rows_of(chunk)));
    }
    return tensors;
  }

  Tensors compute(Chunk chunk, const Tensors& inputs) const override {
    Tensors rows = inputs;
    for (int i = 0; i < op_.inputs; ++i) {
      checks[i].require_valid(inputs[i]);
      rows[i] = inputs[i].expand(Dims{work(chunk)} + inputs[i].shape().part(1, inputs[i].rank()));
    }
    return apply(rows);
  }

  Tensors refine(Chunk chunk, Tensors outputs) const override {
    for (std::size_t d = 0; d < outputs.size(); ++d) {
      if (routes[d] == Route::concluded) {
        outputs[d] = outputs[d].dtype() == float32 ? block_sums<float>(outputs[d], chunk.size())
                                                   : block_sums<double>(outputs[d], chunk.size());
      }
    }
    return outputs;
  }

  void collect(int dataset, std::string_view bytes) override {
    std::vector<double>& total = totals_[dataset];
    for (std::size_t i = 0; const double value : unpacked<double>(bytes)) {
      total[i++ % total.size()] += value;
    }
  }

  std::vector<std::string> conclude() override {
    std::vector<std::string> values;
    values.reserve(totals_.size());
    for (const std::vector<double>& total : totals_) {
      values.push_back(workspace_.dtype() == float32
                           ? packed(std::vector<float>(total.begin(), total.end()))
                           : packed(total));
    }
    return values;
  }

private:
  void count_rows() {
    const io::Source* leader = nullptr;
    for (const auto& input : inputs_) {
      if (input->rows() != 1 && leader != nullptr && input->rows() != rows_) {
        fail("the inputs must have equally many rows, or one, but ", leader->name, " has ", rows_,
             " and ", input->name, " has ", input->rows());
      }
      if (input->rows() != 1) {
        leader = input.get();
        rows_ = input->rows();
      }
    }
  }

  void add_output(Dims shape) {
    const auto k = static_cast<int>(routes.size());
    const bool is_summed = op_.is_backward() && inputs_[k + 1]->rows() != rows_;
    shape[0] = is_summed ? 1 : rows_;
    io::Dataset dataset{op_.is_backward() ? text("grad", k) : "result",
                        workspace_.value_type(),
                        {shape.begin(), shape.end()},
                        {}};
    const Shape row(shape.begin() + 1, shape.end());
    for (const auto& names :
         lie_format(op_.arguments[op_.inputs + k].kind, given_.group, row).columns) {
      dataset.columns.push_back(op_.outputs > 1 ? text(dataset.name, '_', names.front())
                                                : names.front());
    }
    add(std::move(dataset), is_summed ? Route::concluded : Route::in_place);
    totals_.emplace_back(is_summed ? element_count(row) : 0);
  }

  Chunk rows_of(Chunk chunk) const {
    return {chunk.first * unit_rows_, std::min(chunk.last * unit_rows_, rows_)};
  }

  Tensors apply(const Tensors& inputs) const {
    if (given_.op == Op::identity) {
      return {lie::identity(given_.group, {1}, workspace_.dtype(), workspace_.executor())};
    }
    return lie::apply(given_.group, given_.op, inputs,
                      given_.padded ? lie::GradientForm::padded : lie::GradientForm::tangent);
  }

  template <class T>
  static Tensor block_sums(const Tensor& rows, Index blocks) {
    const Index width = rows.size() / rows.shape(0);
    Tensor sums = Tensor::empty({blocks, width}, float64);
    auto* const to = sums.data<double>();
    const T* from = rows.data<T>();
    std::fill_n(to, sums.size(), 0.0);
    for (Index row = 0; row < rows.shape()[0]; ++row, from += width) {
      double* const sum = to + row / summed_block * width;
      std::transform(sum, sum + width, from, sum, std::plus());
    }
    return sums;
  }

  const Workspace& workspace_;
  const LieJob& given_;
  const Signature& op_;
  std::vector<std::shared_ptr<io::Source>> inputs_;
  Index rows_ = 1;
  Index unit_rows_ = 1;
  Index chunk_units_ = 1;
  std::vector<std::vector<double>> totals_;
};

} // namespace
} // namespace torsor::detail::batch

namespace torsor::batch {

Progress lie(const Communicator& ranks, const LieJob& job, const Options& options) {
  return detail::batch::run(ranks, options, job.inputs, [&](detail::batch::Workspace& workspace) {
    name(job.op); // throws for an unknown one
    return std::make_unique<detail::batch::GroupJob>(workspace, job);
  });
}

} // namespace torsor::batch
