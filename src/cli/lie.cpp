#include "cli/compute.hpp"
#include "cli/lie_columns.hpp"
#include "io/read.hpp"

#include <torsor/dispatch/tensor.hpp>

namespace torsor::detail::cli {
namespace {

std::vector<io::Array> read_inputs(Group group, const Signature& op, const LieOptions& options,
                                   const io::Destination& output) {
  if (std::ssize(options.inputs) != op.inputs) {
    std::vector<std::string_view> names(op.inputs);
    std::ranges::transform(std::span(op.arguments, op.inputs), names.begin(), &Argument::name);
    fail(op.name, " takes ", op.inputs, " inputs (", join(names), "), but got ",
         options.inputs.size());
  }
  const std::vector<io::Location> locations(options.inputs.begin(), options.inputs.end());
  std::vector<std::filesystem::path> files(op.inputs);
  std::ranges::transform(locations, files.begin(), &io::Location::file);
  output.check(files);

  std::vector<io::Array> inputs;
  inputs.reserve(op.inputs);
  for (int i = 0; i < op.inputs; ++i) {
    inputs.push_back(io::read_array(locations[i], lie_formats(op.arguments[i].kind, group)));
  }
  return inputs;
}

Index common_rows(const std::vector<io::Array>& inputs) {
  const auto leader =
      std::ranges::find_if(inputs, [](const io::Array& a) { return a.rows() != 1; });
  for (auto input = leader; input != inputs.end(); ++input) {
    if (input->rows() != 1 && input->rows() != leader->rows()) {
      fail("the inputs must have equally many rows, or one, but ", leader->source, " has ",
           leader->rows(), " and ", input->source, " has ", input->rows());
    }
  }
  return leader == inputs.end() ? 1 : leader->rows();
}

io::Dataset dataset_of(Group group, const Signature& op, int k, const Tensor& output) {
  const Kind kind = op.arguments[op.inputs + k].kind;
  const Shape row(output.shape().begin() + 1, output.shape().end());
  io::Dataset dataset{op.is_backward() ? text("grad", k) : "result",
                      {output.shape().begin(), output.shape().end()},
                      {}};
  for (const auto& names : lie_format(kind, group, row).columns) {
    dataset.columns.push_back(op.outputs > 1 ? text(dataset.name, '_', names.front())
                                             : names.front());
  }
  return dataset;
}

/// The inputs, each in the shape of its format, since CSV has flat rows only.
std::vector<Tensor> shaped(Group group, const Signature& op, std::vector<Tensor> inputs) {
  for (int i = 0; i < op.inputs; ++i) {
    const Index width = element_count(inputs[i].shape().part(1, inputs[i].rank()));
    const std::vector<Shape> shapes = accepted_shapes(op.arguments[i].kind, group);
    const auto row =
        std::ranges::find(shapes, width, [](const Shape& shape) { return element_count(shape); });
    inputs[i] = inputs[i].view(Dims{inputs[i].shape(0)} + *row);
  }
  return inputs;
}

} // namespace

void run_lie(const LieOptions& options, const CommonOptions& common) {
  const Group group = parse_group(options.group);
  const Op op = parse_op(options.op);
  const Signature& row = signature(op);
  const std::vector<io::Array> inputs = read_inputs(group, row, options, common.output);
  const Index rows = common_rows(inputs);

  Workspace work(common, inputs);
  const std::vector<Tensor> tensors = shaped(group, row, work.inputs());
  for (int i = 0; i < row.inputs && !common.keep_invalid; ++i) {
    refuse_invalid(inputs[i], invalid_lie_rows(group, row.arguments[i].kind, tensors[i]));
  }
  const std::vector<Tensor> outputs = work.timed([&] {
    return op == Op::identity
               ? std::vector{lie::identity(group, {1}, work.dtype(), work.executor())}
               : lie::apply(group, op, tensors,
                            options.padded ? lie::GradientForm::padded
                                           : lie::GradientForm::tangent);
  });

  io::ResultLayout layout{{}, {}, common.command_line};
  for (int k = 0; k < row.outputs; ++k) {
    layout.datasets.push_back(dataset_of(group, row, k, outputs[k]));
  }
  io::TensorWriter writer(common.output, layout, work.dtype());
  writer.append(outputs);
  writer.finish();
  work.report_rate(rows, "rows");
}

} // namespace torsor::detail::cli
