#include "cli/commands.hpp"

#include <torsor/core/config.hpp>
#include <torsor/core/error.hpp>
#include <torsor/dispatch/names.hpp>

#include <CLI/CLI.hpp>

#include <algorithm>
#include <iomanip>
#include <iostream>
#include <span>

namespace torsor::detail::cli {
namespace {

constexpr int done = 0;
constexpr int other_failure = 1;
constexpr int bad_usage_or_input = 2;

void add_common_options(CLI::App& command, CommonOptions& common) {
  command
      .add_option("-o,--output", common.output.file,
                  "Write the result to FILE.h5 or FILE.csv. Otherwise a small result prints "
                  "as CSV and a large one as a summary")
      ->type_name("FILE");
  command.add_flag("--force", common.output.replace, "Replace an existing output");
  command.add_option("--precision", common.precision, "Default: as the input, text being float64")
      ->check(CLI::IsMember({"float32", "float64"}));
  command.add_option("--device", common.device, "Default: the GPU, if this build has CUDA")
      ->check(CLI::IsMember({"cpu", "gpu"}));
  command.add_flag("--keep-invalid", common.keep_invalid,
                   "Give NaN for invalid rows instead of refusing them");
}

void add_iou(CLI::App& app, IouOptions& options, CommonOptions& common) {
  CLI::App& iou = *app.add_subcommand("iou", "Intersection volume and IoU of oriented boxes");
  iou.add_option("A", options.a, "N boxes")->required()->type_name("ARRAY");
  iou.add_option("B", options.b, "M boxes")->required()->type_name("ARRAY");
  iou.add_flag("--paired", options.paired, "Row i of A against row i of B, not all N x M pairs");
  add_common_options(iou, common);
  iou.footer(R"(An ARRAY is FILE.h5:/dataset, FILE.h5 if it holds one dataset, a CSV file or a KITTI
label file. Each row is a box:
  24 values  8 corners, for the unit cube in the order 000 100 110 010 001 101 111 011
  10 values  centre, full side lengths, quaternion x y z w
   7 values  centre, full side lengths, radians about z

Example: torsor iou labels.txt detections.txt -o overlap.h5)");
  iou.callback([&] { run_iou(options, common); });
}

std::string list_of_ops() {
  const auto names = [](const std::vector<ArgumentInfo>& arguments) {
    std::vector<std::string_view> result(arguments.size());
    std::ranges::transform(arguments, result.begin(), &ArgumentInfo::name);
    return join(result, " ");
  };
  std::string list;
  for (const Op op : all_ops) {
    list += text("  ", std::left, std::setw(24), name(op), std::setw(8),
                 names(inputs_of(Group::SE3, op)), " -> ", names(outputs_of(Group::SE3, op)), '\n');
  }
  return list;
}

void add_lie(CLI::App& app, LieOptions& options, CommonOptions& common) {
  CLI::App& lie = *app.add_subcommand("lie", "An operation of a Lie group, or its backward pass");
  lie.add_option("GROUP", options.group, "SO3, RxSO3, SE3 or Sim3")->required();
  lie.add_option("OP", options.op, "One of those below")->required();
  lie.add_option("INPUT", options.inputs, "The op's inputs, each with N rows or one")
      ->type_name("ARRAY");
  lie.add_flag("--padded", options.padded,
               "End each gradient of an element with a zero, as lietorch does");
  add_common_options(lie, common);
  lie.footer(list_of_ops() + R"(
X, Y, Z and V are elements: tx ty tz qx qy qz qw s, less what the group lacks. a and b are
tangents: tau phi sigma. p and q are points, t is a number, and M, H, J and P are matrices. dX is a
gradient for the step Exp(e) X, and dV one for the stored values.

An ARRAY is FILE.h5:/dataset, FILE.h5 if it holds one dataset, or a CSV file.

Example: torsor lie SE3 act pose.csv points.h5 -o moved.h5)");
  lie.callback([&] { run_lie(options, common); });
}

int run(int argc, char** argv) {
  CLI::App app("Batched 3D geometry on CPUs and GPUs", "torsor");
  app.set_version_flag("--version", "torsor " TORSOR_VERSION_STRING);
  app.footer("Exit status: 0 done, 2 bad usage or input, 1 anything else.");
  app.require_subcommand(0, 1);

  CommonOptions common;
  common.command_line = join(std::span(argv, argc), " ");
  IouOptions iou;
  add_iou(app, iou, common);
  LieOptions lie;
  add_lie(app, lie, common);
  app.add_subcommand("info", "Print the version, back ends, vector width and options")
      ->callback(run_info);

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? done : bad_usage_or_input;
  }
  if (app.get_subcommands().empty()) {
    std::cerr << app.help();
    return bad_usage_or_input;
  }
  return done;
}

} // namespace
} // namespace torsor::detail::cli

int main(int argc, char** argv) {
  namespace cli = torsor::detail::cli;
  try {
    return cli::run(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "torsor: " << error.what() << '\n';
    return dynamic_cast<const torsor::Error*>(&error) != nullptr ? cli::bad_usage_or_input
                                                                 : cli::other_failure;
  }
}
