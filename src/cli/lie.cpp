#include "cli/compute.hpp"
#include "cli/lie_columns.hpp"
#include "io/read.hpp"

#include <torsor/dispatch/lie.hpp>

#include <Kokkos_Timer.hpp>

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

/// Output k of the op, with this many rows.
io::Dataset dataset_of(Group group, const Signature& op, int k, Index rows, bool padded) {
  const Kind kind = op.arguments[op.inputs + k].kind;
  const io::RowFormat format = lie_formats(kind, group)[padded && kind == Kind::gradient ? 1 : 0];
  io::Dataset dataset{op.is_backward() ? text("grad", k) : "result", format.shape, {}};
  dataset.shape.insert(dataset.shape.begin(), rows);
  for (const auto& names : format.columns) {
    dataset.columns.push_back(op.outputs > 1 ? text(dataset.name, '_', names.front())
                                             : names.front());
  }
  return dataset;
}

} // namespace

void run_lie(const LieOptions& options, const CommonOptions& common) {
  const Group group = parse_group(options.group);
  const Op op = parse_op(options.op);
  const Signature& row = signature(op);
  const std::vector<io::Array> inputs = read_inputs(group, row, options, common.output);
  const Index rows = common_rows(inputs);

  io::ResultLayout layout{{}, {}, common.command_line};
  for (int k = 0; k < row.outputs; ++k) {
    layout.datasets.push_back(
        dataset_of(group, row, k, row.is_backward() ? inputs[k + 1].rows() : rows, options.padded));
  }

  compute(common, inputs, [&]<class Exec, class T>(const Exec& exec, T /*precision*/) {
    std::vector<Matrix<T, Exec>> arrays;
    for (int i = 0; i < row.inputs; ++i) {
      arrays.push_back(upload<T>(exec, inputs[i]));
      if (!common.keep_invalid) {
        refuse_invalid(inputs[i], LieBatch<Exec, T>::invalid(exec, group, row.arguments[i].kind,
                                                             lower<const T, Exec>(arrays.back())));
      }
    }
    for (const io::Dataset& dataset : layout.datasets) {
      arrays.push_back(new_matrix<T>(exec, dataset.shape.front(), std::ssize(dataset.columns)));
    }
    std::vector<LieArgument<T>> arguments(arrays.size());
    std::ranges::transform(arrays, arguments.begin(), lower_argument<T, Exec, Matrix<T, Exec>>);

    const Kokkos::Timer timer;
    LieBatch<Exec, T>::run(exec, group, op, arguments);
    exec.fence();
    const double seconds = timer.seconds();

    std::vector<Matrix<T, Kokkos::DefaultHostExecutionSpace>> results;
    typename io::Writer<T>::Block block;
    for (const auto& output : std::span(arrays).subspan(row.inputs)) {
      results.push_back(Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), output));
      block.emplace_back(results.back().data(), output.size());
    }
    const auto writer = io::open_writer<T>(common.output, layout);
    writer->append(block);
    writer->finish();
    report_rate<T, Exec>(rows, "rows", seconds);
  });
}

} // namespace torsor::detail::cli
