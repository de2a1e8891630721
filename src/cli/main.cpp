#include "cli/official_report.hpp"
#include "cli/pose_report.hpp"
#include "cli/process.hpp"
#include "cli/progress.hpp"
#include "cli/report.hpp"

#include <torsor/dispatch/names.hpp>
#include <torsor/lie/detail/signature.hpp>

#include <CLI/CLI.hpp>
#include <unistd.h>

#include <chrono>
#include <iostream>

namespace torsor::detail::cli {
namespace {

constexpr int done = 0;
constexpr int other_failure = 1;
constexpr int bad_usage_or_input = 2;

constexpr const char* about_boxes =
    R"(BOXES is FILE.h5:/dataset, FILE.h5 if it holds one dataset or one named boxes, a .mat, .npy
or CSV file, a KITTI label file, a folder of text files, or nuScenes's or Omni3D's JSON. Each row is
a box:
  24 values  8 corners, for the unit cube in the order 000 100 110 010 001 101 111 011
  10 values  centre, full side lengths, quaternion x y z w
   7 values  centre, full side lengths, radians about z
A frame, class or score is a column of that name, or in HDF5 a dataset beside the boxes.

Example: )";

/// A message may quote an argument, and a terminal would obey control characters in that.
std::string printable_lines(const std::string& message) {
  std::istringstream lines(message);
  std::string printable;
  for (std::string line; std::getline(lines, line);) {
    printable += io::escaped(line) + '\n';
  }
  return printable;
}

void add_alone(CLI::App& command) {
  command.add_flag("--alone")
      ->description("Under a launcher, run as a job of its own, without MPI")
      ->disable_flag_override();
}

std::string list_of_ops() {
  std::string list;
  for (const Op op : all_ops) {
    const Signature& row = signature(op);
    list +=
        text("  ", std::left, std::setw(24), row.name, std::setw(8), row.names(0, row.inputs, " "),
             " -> ", row.names(row.inputs, row.inputs + row.outputs, " "), '\n');
  }
  return list;
}

/// An option whose value is one of some words, each of which stands for an enumerator.
template <class Enum>
CLI::Option* add_choice(CLI::App& command, const char* name, Enum& value,
                        const std::map<std::string, Enum>& choices, const char* help) {
  return command
      .add_option_function<std::string>(
          name, [&value, choices](const std::string& word) { value = choices.at(word); }, help)
      ->check(CLI::IsMember(choices));
}

const std::map<std::string, BirdsEye> axes{
    {"x", BirdsEye::x_up}, {"y", BirdsEye::y_up}, {"z", BirdsEye::z_up}};

void add_birds_eye(CLI::App& command, BirdsEye& birds_eye) {
  add_choice(command, "--birds-eye", birds_eye, axes,
             "Compare footprints, seen along this axis: z for the yaw form, y for KITTI");
}

class Program {
public:
  explicit Program(Process& process) : process_(process) {
    app_.set_version_flag("--version", "torsor " TORSOR_VERSION_STRING);
    app_.footer("Under mpirun or srun the ranks divide the work.\n"
                "Exit status: 0 done, 2 bad usage or input, 1 anything else.");
    app_.require_subcommand(0, 1);
    add_iou();
    add_nms();
    add_inside();
    add_contact();
    add_eval();
    add_convert();
    add_view();
    add_lie();
    add_optimize();
    add_trajectory();
    add_alone(app_);
    add_alone(*app_.add_subcommand("info", "Print the version, back ends, vector width and options")
                   ->callback([this] { process_.print_info(); }));
  }

  int run(int argc, char** argv) {
    options_.command = join(std::span(argv, argc), " ");
    try {
      app_.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
      std::ostringstream complaint;
      const int status = app_.exit(error, std::cout, complaint);
      std::cerr << printable_lines(complaint.str());
      return status == 0 ? done : bad_usage_or_input;
    }
    if (app_.get_subcommands().empty()) {
      std::cerr << app_.help();
      return bad_usage_or_input;
    }
    return status_;
  }

private:
  void add_iou() {
    CLI::App& command =
        *app_.add_subcommand("iou", "Intersection volume and IoU of oriented boxes");
    command.add_option("A", iou_.a, "N boxes")->required()->type_name("BOXES");
    command.add_option("B", iou_.b, "M boxes. Without them, --sparse gives the pairs i < j of A")
        ->type_name("BOXES");
    CLI::Option* const paired = command.add_flag_callback(
        "--paired", [this] { iou_.pairs = batch::Pairs::paired; },
        "Row i of A against row i of B, not all N x M pairs");
    CLI::Option* const sparse = command.add_flag_callback(
        "--sparse", [this] { iou_.pairs = batch::Pairs::sparse; },
        "List only the pairs that overlap");
    sparse->excludes(paired);
    command.add_option("--min-iou", iou_.min_iou, "List only the pairs above this IoU")
        ->needs(sparse);
    add_choice(command, "--over", iou_.measure.ratio,
               {{"union", Ratio::over_union}, {"a", Ratio::over_a}, {"b", Ratio::over_b}},
               "Divide the intersection by the union, which is the default, or by one box");
    add_birds_eye(command, iou_.measure.birds_eye);
    command.footer(text(about_boxes, "torsor iou labels.txt detections.txt -o overlap.h5"));
    add_job(command, [this] { return batch::iou(process_.ranks(), iou_, options_); });
  }

  void add_nms() {
    CLI::App& command =
        *app_.add_subcommand("nms", "The rows that greedy non-maximum suppression keeps");
    command.add_option("BOXES", nms_.boxes, "The candidates")->required()->type_name("BOXES");
    command
        .add_option("--threshold", nms_.threshold,
                    "Drop a box whose IoU with a kept one exceeds this")
        ->required();
    command.add_option("--scores", nms_.scores, "One for each row. Default: the boxes' own")
        ->type_name("ARRAY");
    command.add_flag("--by-frame", nms_.by_frame, "Boxes of different frames do not meet");
    command.add_flag("--by-class", nms_.by_class, "Boxes of different classes do not meet");
    command
        .add_option("--max-taken", nms_.max_taken, "Take only so many of each scene's best boxes")
        ->check(CLI::NonNegativeNumber.description(""));
    command.add_option("--max-kept", nms_.max_kept, "Keep at most so many boxes of each scene")
        ->check(CLI::NonNegativeNumber.description(""));
    add_birds_eye(command, nms_.birds_eye);
    command.footer(text(about_boxes, "torsor nms detections.txt --threshold 0.25 --by-frame"));
    add_job(command, [this] { return batch::nms(process_.ranks(), nms_, options_); });
  }

  void add_inside() {
    CLI::App& command =
        *app_.add_subcommand("inside", "The first box of each point, and the points of each box");
    command.add_option("BOXES", inside_.boxes, "M boxes")->required()->type_name("BOXES");
    command.add_option("POINTS", inside_.points, "N rows of x y z, and up to two more values")
        ->required()
        ->type_name("ARRAY");
    command.footer(text(about_boxes, "torsor inside scan.h5:/boxes scan.h5:/points -o inside.h5"));
    add_job(command, [this] { return batch::inside(process_.ranks(), inside_, options_); });
  }

  void add_contact() {
    CLI::App& command =
        *app_.add_subcommand("contact", "Signed distance, normal and nearest points of boxes");
    command.add_option("A", contact_.a, "N boxes")->required()->type_name("BOXES");
    command
        .add_option("B", contact_.b, "M boxes. Without them, --within gives the pairs i < j of A")
        ->type_name("BOXES");
    CLI::App& pairing = *command.add_option_group("Pairs")->require_option(1);
    pairing.add_flag("--paired")
        ->description("Row i of A against row i of B, or against its only row");
    pairing.add_option("--within", contact_.within, "List the pairs no further apart than this");
    CLI::Option* const patch = command.add_flag_callback(
        "--patch", [this] { contact_.result = batch::ContactResult::patch; },
        "Give up to eight points with depths instead");
    command
        .add_flag_callback(
            "--intersection", [this] { contact_.result = batch::ContactResult::intersection; },
            "Give the shared volume and its centroid instead")
        ->excludes(patch);
    add_choice(command, "--against", contact_.against,
               {{"boxes", batch::Against::boxes},
                {"half-spaces", batch::Against::half_spaces},
                {"points", batch::Against::points}},
               "What B holds, with --paired: a half-space is nx ny nz offset, and a point x y z");
    command.footer(
        text("The distance is negative where boxes overlap, and the normal points from A "
             "to B.\n\n",
             about_boxes, "torsor contact blocks.h5 --within 0.01 -o contacts.h5"));
    add_job(command, [this] { return batch::contact(process_.ranks(), contact_, options_); });
  }

  void add_eval() {
    CLI::App& command =
        *app_.add_subcommand("eval", "Score detections, by a plain rule or as a benchmark does");
    command.add_option("TRUTH", eval_.truth, "The labels")->required()->type_name("BOXES");
    command.add_option("DETECTIONS", eval_.detections, "With scores")
        ->required()
        ->type_name("BOXES");
    using Protocol = batch::EvalJob::Protocol;
    std::map<std::string, Protocol> protocols;
    for (const Protocol own : {Protocol::plain, Protocol::kitti, Protocol::nuscenes,
                               Protocol::omni3d, Protocol::indoor}) {
      protocols.emplace(name(own), own);
    }
    add_choice(command, "--protocol", eval_.protocol, protocols,
               "Whose rules to follow. Default: plain");
    command
        .add_option("--frames", eval_.frames,
                    "Score only these: a file of names, or names with commas")
        ->type_name("LIST");
    CLI::Option* const threshold =
        command
            .add_option("--threshold", eval_.thresholds,
                        "The least IoU of a plain match, or several with commas. Default: 0.5")
            ->allow_extra_args(false)
            ->delimiter(',');
    command.add_option("--class", eval_.classes, "Score this class. May be repeated. Default: all")
        ->allow_extra_args(false);
    command
        .add_option(
            "--ignore", eval_.ignored_classes,
            "A detection that matches a label of this class does not count. May be repeated")
        ->allow_extra_args(false);
    add_birds_eye(command, eval_.birds_eye);
    command.add_flag("--loose", eval_.loose, "For kitti: 0.5, 0.25 and 0.25 from above and in 3D");
    add_choice(
        command, "--proximity", eval_.proximity, {{"on", true}, {"off", false}},
        "For omni3d: count only detections near a label. Default: for SUN RGB-D and Objectron");
    command.add_flag("--json", json_, "Print JSON, not a table");
    command.add_option("--plot", eval_.plot, "Draw the precision-recall curves")
        ->type_name("FILE.svg");
    CLI::Option* const matches =
        command
            .add_option(
                "--matches", options_.output,
                "Write which label each detection took, or why none, to FILE.h5 or FILE.csv")
            ->type_name("FILE");
    command.footer(text(
        R"(The output is the precision-recall curves. Only a benchmark's own protocol gives its official score:
  kitti     folders or files of labels and results, in the object or the tracking layout
  nuscenes  the folder of tables, such as v1.0-trainval, and a submission's JSON
  omni3d    a data set's JSON, and omni_instances_results.json
  indoor    any BOXES, by ScanNet's and SUN RGB-D's rule

)",
        about_boxes, "torsor eval label_2 results --protocol kitti --plot curves.svg"));
    add_job(command, [this, threshold, matches] {
      if (threshold->count() > 0 && eval_.protocol != Protocol::plain) {
        fail("--threshold does not go with --protocol ", name(eval_.protocol));
      }
      eval_.writes_matches = matches->count() > 0;
      const batch::Evaluation result = batch::eval(process_.ranks(), eval_, options_);
      if (process_.is_root()) {
        printed_ << (eval_.protocol == Protocol::plain
                         ? (json_ ? as_json : as_table)(result, eval_.thresholds)
                         : official_report(eval_, result, json_));
      }
      return result.progress;
    });
    matches->excludes("--output");
  }

  void add_convert() {
    CLI::App& command =
        *app_.add_subcommand("convert", "Boxes in another form, convention or frame");
    command.add_option("BOXES", convert_.boxes, "Their frames, classes and scores are kept")
        ->required()
        ->type_name("BOXES");
    command
        .add_option("--from", convert_.from, "Their convention, if it is none of the three below")
        ->type_name("FORM");
    command.add_flag("--fit", convert_.fit,
                     "Take the nearest rectangular boxes, and give how far that moves them");
    command
        .add_option("--camera-to-lidar", convert_.camera_to_lidar,
                    "From KITTI's camera frame to its lidar's")
        ->type_name("CALIBRATION");
    command
        .add_option("--pose", convert_.pose,
                    "Move them by SE3, Sim3 or a matrix: one, or one for each box")
        ->type_name("ARRAY");
    command
        .add_flag("--upright{z}", upright_,
                  "Turn them until they stand upright along z, or as --upright=y says")
        ->check(CLI::IsMember(axes).description(""));
    command
        .add_option("--lidar-to-camera", convert_.lidar_to_camera,
                    "From KITTI's lidar frame to its camera's")
        ->type_name("CALIBRATION");
    command.add_option("--to", convert_.to, "The convention of the result")
        ->required()
        ->type_name("FORM");
    command.footer(
        text(R"(The steps are taken in the order above. A FORM is one of
  corners, pose, yaw  as below
  euler    centre, sizes, three angles. Name their order: euler,ZYX is intrinsic, euler,xyz is not
  aligned  centre, sizes
  planar   x, y, length, width, radians about z
  kitti    the centre of the bottom face in the camera's frame, l h w, rotation_y
and after commas what differs: sizes as wlh or hwl, wxyz for a quaternion, bottom for the position.
A CALIBRATION is KITTI's calib file, a folder with one for each frame, or an ARRAY.

)",
             about_boxes,
             "torsor convert boxes.npy --from pose,wlh,wxyz --upright --to yaw -o boxes.csv"));
    add_job(command, [this] {
      convert_.upright = upright_.empty() ? BirdsEye::off : axes.at(upright_);
      return batch::convert(process_.ranks(), convert_, options_);
    });
  }

  void add_view() {
    CLI::App& command =
        *app_.add_subcommand("view", "Draw one frame's labels, detections and misses");
    command.add_option("LABELS", view_.labels, "Or any boxes")->required()->type_name("BOXES");
    command.add_option("DETECTIONS", view_.detections, "To match with them")->type_name("BOXES");
    command.add_option("-o,--output", options_.output, "FILE.svg, seen from above, or FILE.vtk")
        ->required()
        ->type_name("FILE");
    command.add_option("--frame", view_.frame, "Default: the first");
    command.add_option("--threshold", view_.threshold, "The least IoU of a match. Default: 0.5");
    command.add_option("--min-score", view_.min_score, "Leave out the detections below this");
    command.add_option("--class", view_.classes, "Draw this class. May be repeated. Default: all")
        ->allow_extra_args(false);
    add_choice(command, "--up", view_.up, axes,
               "The axis to look along. Default: y for KITTI and Omni3D, otherwise z");
    command.footer(text(about_boxes, "torsor view label_2 results --frame 000123 -o frame.svg"));
    add_reading(command, [this] {
      batch::view(process_.ranks(), view_, options_);
      return batch::Progress{};
    });
  }

  void add_lie() {
    CLI::App& command =
        *app_.add_subcommand("lie", "An operation of a Lie group, or its backward pass");
    command
        .add_option_function<std::string>(
            "GROUP", [this](const std::string& name) { lie_.group = parse_group(name); },
            "SO3, RxSO3, SE3 or Sim3")
        ->required();
    command
        .add_option_function<std::string>(
            "OP", [this](const std::string& name) { lie_.op = parse_op(name); },
            "One of those below")
        ->required();
    command.add_option("INPUT", lie_.inputs, "The op's inputs, each with N rows or one")
        ->type_name("ARRAY");
    command.add_flag("--padded", lie_.padded,
                     "End each gradient of an element with a zero, as lietorch does");
    command.footer(list_of_ops() + R"(
X, Y, Z and V are elements: tx ty tz qx qy qz qw s, less what the group lacks. a and b are
tangents: tau phi sigma. p and q are points, t is a number, and M, H, J and P are matrices. dX is a
gradient for the step Exp(e) X, and dV one for the stored values.

An ARRAY is FILE.h5:/dataset, FILE.h5 if it holds one dataset, or a .mat, .npy or CSV file.

Example: torsor lie SE3 act pose.csv points.h5 -o moved.h5)");
    add_job(command, [this] { return batch::lie(process_.ranks(), lie_, options_); });
  }

  void add_optimize() {
    CLI::App& command =
        *app_.add_subcommand("optimize", "Find the poses that fit a pose graph best");
    command.add_option("GRAPH", optimize_.graph, "In g2o's format, with SE3:QUAT or SE2 lines")
        ->required()
        ->type_name("FILE");
    command.add_option("-o,--output", options_.output, "Write the graph with its new poses")
        ->type_name("FILE.g2o");
    add_choice(command, "--cost", optimize_.factors.cost,
               {{"log", solve::Cost::log}, {"chordal", solve::Cost::chordal}},
               "As GTSAM has it, which is the default, or as SE-Sync has it");
    CLI::Option* const loss =
        add_choice(command, "--loss", optimize_.factors.loss.kind,
                   {{"huber", solve::Loss::huber}, {"cauchy", solve::Loss::cauchy}},
                   "Limit the pull of wrong edges");
    command
        .add_option("--loss-width", optimize_.factors.loss.width,
                    "The weighted error at which the loss sets in. Default: 1")
        ->needs(loss);
    solve::Options& solver = optimize_.solver;
    add_choice(command, "--start", solver.start,
               {{"chordal", solve::Start::chordal}, {"given", solve::Start::given}},
               "Default: chordal, unless the file's poses cost less");
    add_choice(command, "--linear-solver", solver.linear_solver,
               {{"cholesky", solve::LinearSolver::cholesky},
                {"cg", solve::LinearSolver::conjugate_gradients}},
               "Default: cholesky, unless its factor would be too large");
    command.add_option("--max-iterations", solver.max_iterations)
        ->capture_default_str()
        ->check(CLI::NonNegativeNumber.description(""));
    command
        .add_option("--tolerance", solver.tolerance,
                    "The share of the cost that may be left to gain")
        ->capture_default_str();
    command.add_flag("--json", json_, "Print JSON, not a table");
    command.add_option("--plot", optimize_.plot, "Draw the graph before and after")
        ->type_name("FILE.svg");
    command.footer(R"(FIX lines name the vertices that stay. Without any, the first one does.
The exit status is 1 if it did not converge. The output then has the best poses that were found.

Example: torsor optimize garage.g2o -o solved.g2o --plot garage.svg)");
    add_device_and_progress(command);
    add_command(command, [this] {
      const auto start = std::chrono::steady_clock::now();
      optimize_.solver.progress = [this, start](const solve::Progress& progress) {
        const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
        line_->show(elapsed.count(), progress_text(progress));
        return true;
      };
      const batch::Optimization result = batch::optimize(process_.ranks(), optimize_, options_);
      printed_ << report_of(result, json_);
      status_ = result.report.converged() ? done : other_failure;
      return batch::Progress{};
    });
  }

  void add_trajectory() {
    CLI::App& command =
        *app_.add_subcommand("trajectory", "The absolute and relative errors of estimated poses");
    command.add_option("TRUTH", trajectory_.truth)->required()->type_name("POSES");
    command.add_option("ESTIMATE", trajectory_.estimate)->required()->type_name("POSES");
    command.add_option("--max-gap", trajectory_.max_gap, "Seconds between the times of a pair")
        ->capture_default_str();
    command.add_option("--offset", trajectory_.offset, "Seconds to add to the estimate's times");
    command.add_flag("--json", json_, "Print JSON, not a table");
    command.add_option("--plot", trajectory_.plot, "Draw the aligned estimate over the truth")
        ->type_name("FILE.svg");
    command.footer(R"(POSES is a text file, or an array in HDF5 or .npy, with the rows of
  TUM    timestamp tx ty tz qx qy qz qw, or these in the order that a header gives
  KITTI  the 12 values of a 3 x 4 matrix, paired line by line
  EuRoC  nanoseconds, the position, the quaternion with w first, and other values

Example: torsor trajectory groundtruth.txt orb_slam.txt --plot errors.svg)");
    add_reading(command, [this] {
      printed_ << report_of(batch::trajectory(process_.ranks(), trajectory_, options_), json_);
      return batch::Progress{};
    });
  }

  void add_job(CLI::App& command, const std::function<batch::Progress()>& job) {
    command
        .add_option("-o,--output", options_.output,
                    "Write the result to FILE.h5 or FILE.csv. Otherwise a small result prints "
                    "as CSV and a large one as a summary")
        ->type_name("FILE");
    command.add_flag("--resume", options_.resume, "Finish an unfinished run, if there is one");
    add_choice(command, "--precision", options_.precision,
               {{"float32", float32}, {"float64", float64}},
               "Default: as the input, text being float64");
    command.add_flag("--keep-invalid", options_.keep_invalid,
                     "Give NaN for invalid rows instead of refusing them");
    add_device_and_progress(command);
    add_reading(command, job);
  }

  void add_device_and_progress(CLI::App& command) {
    command.add_option("--device", device_, "Default: the GPU, if this build's Kokkos has one")
        ->check(CLI::IsMember({"cpu", "gpu"}));
    command
        .add_option("--progress", interval_,
                    "Seconds between lines of progress. Default: 30 in a log")
        ->check(CLI::NonNegativeNumber.description(""));
  }

  /// For a command that reads tables.
  void add_reading(CLI::App& command, const std::function<batch::Progress()>& job) {
    command
        .add_option("--columns", options_.columns,
                    "Name all columns, as x,y,z,l,w,h,yaw,-,class does, or rename and skip some, "
                    "as conf=score,vx= does. Once for all inputs, or once for each")
        ->allow_extra_args(false)
        ->type_name("NAMES");
    add_command(command, job);
  }

  void add_command(CLI::App& command, const std::function<batch::Progress()>& job) {
    command.add_flag("--force", options_.force, "Replace an existing output, or an unfinished run");
    command.add_option("--memory", options_.memory, "For each rank, such as 256M. Default: 2G")
        ->transform(CLI::AsSizeValue(false).description(""))
        ->type_name("SIZE");
    add_alone(command);
    command.callback([this, job] { run_job(job); });
  }

  void run_job(const std::function<batch::Progress()>& job) {
    process_.start_kokkos();
    if (!device_.empty()) {
      options_.executor = device_ == "cpu" ? Device::cpu() : Device::gpu();
    }
    ProgressLine line(std::cerr, is_terminal_, interval_);
    line_ = &line;
    options_.print = &printed_;
    options_.progress = [&](const batch::Progress& progress) { line.show(progress); };
    options_.note = [](const std::string& note) { std::cerr << "torsor: note: " + note + '\n'; };
    const batch::Progress progress = job();
    line.erase();
    if (process_.is_root() && !(std::cout << printed_.str() << std::flush)) {
      throw std::runtime_error("cannot write to standard output");
    }
    line.finish(progress);
  }

  Process& process_;
  CLI::App app_{"Batched 3D geometry on CPUs and GPUs", "torsor"};
  batch::Options options_;
  batch::IouJob iou_;
  batch::NmsJob nms_{};
  batch::InsideJob inside_;
  batch::ContactJob contact_;
  batch::EvalJob eval_;
  batch::ConvertJob convert_;
  batch::ViewJob view_;
  batch::LieJob lie_{};
  batch::OptimizeJob optimize_;
  batch::TrajectoryJob trajectory_;
  ProgressLine* line_ = nullptr; ///< of the job that is running
  int status_ = done;
  std::string device_, upright_;
  bool json_ = false;
  bool is_terminal_ = isatty(STDERR_FILENO) != 0;
  double interval_ = is_terminal_ ? 0.25 : 30;
  std::ostringstream printed_; ///< held back until the progress line is gone
};

} // namespace
} // namespace torsor::detail::cli

int main(int argc, char** argv) {
  namespace cli = torsor::detail::cli;
  // MPI must start before the arguments are parsed, so that only one rank reports a mistake in
  // them.
  cli::Process process(std::count(argv, argv + argc, std::string_view("--alone")) > 0);
  if (!process.is_root()) { // all ranks reach the same result or failure, and one tells it
    std::cout.rdbuf(nullptr);
    std::cerr.rdbuf(nullptr);
  }
  try {
    return cli::Program(process).run(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << cli::printable_lines("torsor: " + std::string(error.what()));
    return dynamic_cast<const torsor::Error*>(&error) != nullptr ? cli::bad_usage_or_input
                                                                 : cli::other_failure;
  }
}
