#pragma once

#include <torsor/box/measure.hpp>
#include <torsor/box/precision.hpp>
#include <torsor/core/config.hpp>
#include <torsor/lie/ops.hpp>
#include <torsor/score/scores.hpp>
#include <torsor/tensor/device.hpp>
#include <torsor/tensor/dtype.hpp>

#if TORSOR_HAS_MPI
#include <mpi.h>
#endif

#include <filesystem>
#include <functional>

/// The program's commands as functions: from files to a file, in chunks, over MPI ranks. Every rank
/// makes the same call, with Kokkos and MPI running. If one fails, all throw the same message. An
/// input is named as on the command line.
namespace torsor::batch {

/// An MPI_Comm, which a job duplicates, or by default this process alone, without MPI.
struct Communicator {
  Communicator() = default;
#if TORSOR_HAS_MPI
  Communicator(MPI_Comm ranks) : comm(ranks) {}

  MPI_Comm comm = MPI_COMM_NULL;
#endif
};

struct Progress {
  std::string_view unit; ///< what the next three count: "pairs", "rows" or "boxes"
  std::int64_t total = 0;
  std::int64_t done = 0;
  std::int64_t resumed = 0; ///< of `done`, by earlier runs
  double seconds = 0;
  DType precision = float64;
  Device device = {};
  std::int64_t invalid = 0; ///< boxes that a search, nms or eval passed over, with `keep_invalid`
};

struct Options {
  std::filesystem::path output = {}; ///< FILE.h5 or FILE.csv
  std::ostream* print = nullptr;     ///< without an output, gets rank 0's CSV or summary
  bool force = false;                ///< replace an output, or an unfinished run
  bool resume = false;
  bool keep_invalid = false;
  std::int64_t memory = std::int64_t{2} << 30;     ///< bytes for each rank
  std::optional<DType> precision = std::nullopt;   ///< by default, as the input
  std::optional<Executor> executor = std::nullopt; ///< by default, Kokkos's
  std::string command = {};                        ///< recorded in the output

  /// These two are called on rank 0, the first after every round of chunks.
  std::function<void(const Progress&)> progress = {};
  std::function<void(const std::string&)> note = {};

  /// As --columns, such as "x,y,z,-,class" or "conf=score,vx=". One for all inputs, or one each.
  std::vector<std::string> columns = {};
};

enum class Pairs : std::uint8_t { all, paired, sparse };

struct IouJob {
  std::string a;
  std::string b; ///< if sparse it may be empty, for the pairs i < j of a
  Pairs pairs = Pairs::all;
  double min_iou = 0; ///< if sparse
  Measure measure = {};
};

struct LieJob {
  Group group;
  Op op;
  std::vector<std::string> inputs;
  bool padded = false; ///< gradients of elements, as lietorch has them
};

struct NmsJob {
  std::string boxes;
  double threshold;
  std::string scores = {}; ///< by default, the boxes' own
  bool by_frame = false;
  bool by_class = false;
  BirdsEye birds_eye = BirdsEye::off;
  std::optional<std::int64_t> max_taken = std::nullopt; ///< of each scene's best boxes
  std::optional<std::int64_t> max_kept = std::nullopt;  ///< in each scene
};

struct InsideJob {
  std::string boxes, points;
};

enum class ContactResult : std::uint8_t { contact, patch, intersection };

/// What the rows of b are.
enum class Against : std::uint8_t { boxes, half_spaces, points };

struct ContactJob {
  std::string a;
  std::string b; ///< with `within` it may be empty, for the pairs i < j of a

  /// Lists the pairs that are no further apart than this. Otherwise row meets row, or b's only one.
  std::optional<double> within = std::nullopt;
  ContactResult result = ContactResult::contact;
  Against against = Against::boxes;
};

struct EvalJob {
  enum class Protocol : std::uint8_t { plain, kitti, nuscenes, omni3d, indoor };

  std::string truth, detections;
  std::vector<double> thresholds = {0.5};
  std::vector<std::string> classes = {};         ///< by default, all that occur
  std::vector<std::string> ignored_classes = {}; ///< their labels are ignored ones of every class
  BirdsEye birds_eye = BirdsEye::off;

  /// An option that would change an official protocol's rules is refused.
  Protocol protocol = Protocol::plain;
  std::string frames = {}; ///< a file of names, or names with commas
  bool loose = false;      ///< for KITTI
  std::optional<bool> proximity =
      std::nullopt;                ///< for Omni3D. By default, as its data sets have it
  bool writes_matches = false;     ///< to the output, in place of the curves
  std::filesystem::path plot = {}; ///< FILE.svg, for the curves
};

constexpr std::string_view name(EvalJob::Protocol protocol) {
  constexpr std::string_view names[] = {"plain", "kitti", "nuscenes", "omni3d", "indoor"};
  return names[static_cast<int>(protocol)];
}

/// The scores are on rank 0.
struct Evaluation {
  std::vector<std::string> class_names; ///< by class_id
  std::vector<box::ClassScore> scores;  ///< under the plain protocol
  Progress progress;
  score::Scores official = {}; ///< under any other
};

/// The steps are taken in the order in which they stand here.
struct ConvertJob {
  std::string boxes;
  std::string from = {}; ///< as for box::Convention::named. By default, as any command reads boxes
  bool fit = false;
  std::string camera_to_lidar = {}; ///< KITTI's calibration file, a folder of them, or an array
  std::string pose = {};            ///< an array of one motion, or of one for each box
  BirdsEye upright = BirdsEye::off;
  std::string lidar_to_camera = {};
  std::string to = "pose";
};

struct ViewJob {
  std::string labels;
  std::string detections = {};
  std::string frame = {}; ///< by default, the first
  double threshold = 0.5; ///< the least IoU of a match
  std::optional<double> min_score = std::nullopt;
  std::vector<std::string> classes = {};
  BirdsEye up = BirdsEye::off; ///< by default y for KITTI's and Omni3D's files, and otherwise z
};

Progress iou(const Communicator& ranks, const IouJob& job, const Options& options);
Progress lie(const Communicator& ranks, const LieJob& job, const Options& options);
Progress nms(const Communicator& ranks, const NmsJob& job, const Options& options);
Progress inside(const Communicator& ranks, const InsideJob& job, const Options& options);
Progress contact(const Communicator& ranks, const ContactJob& job, const Options& options);
Progress convert(const Communicator& ranks, const ConvertJob& job, const Options& options);

/// The output is FILE.svg or FILE.vtk, which rank 0 draws.
void view(const Communicator& ranks, const ViewJob& job, const Options& options);

/// The output is the precision-recall curves, or the matches. Nothing is printed.
Evaluation eval(const Communicator& ranks, const EvalJob& job, const Options& options);

} // namespace torsor::batch
