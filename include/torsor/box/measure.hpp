#pragma once

#include <torsor/core/error.hpp>

#include <cstdint>
#include <optional>

namespace torsor {

/// What the intersection is divided by: the union, which gives the IoU, or one box's own volume.
enum class Ratio : std::uint8_t { over_union, over_a, over_b };

/// With an axis, boxes are seen along it from above, and areas take the place of volumes. That is
/// z for the yaw form, and y for KITTI. A box that is not upright is then invalid.
enum class BirdsEye : std::uint8_t { off, x_up, y_up, z_up };

struct Measure {
  Ratio ratio = Ratio::over_union;
  BirdsEye birds_eye = BirdsEye::off;
};

namespace box {

struct SparseOptions {
  double min_iou = 0; ///< a pair's IoU, or other ratio, must exceed it
  Measure measure = {};
  std::optional<std::int64_t> max_pairs = std::nullopt; ///< by default, what memory can hold

  /// Invalid boxes take no part. If this is not null, the call leaves their number here.
  std::int64_t* invalid_count = nullptr;
};

/// What a call throws when it finds more pairs than it may hold.
class TooManyPairs : public Error {
public:
  TooManyPairs(const std::string& message, std::int64_t pairs) : Error(message), pairs_(pairs) {}

  /// An estimate, if the search ended early.
  std::int64_t pairs() const { return pairs_; }

private:
  std::int64_t pairs_;
};

/// For suppression and matching.
struct SearchOptions {
  BirdsEye birds_eye = BirdsEye::off;
  std::optional<std::int64_t> max_pairs = std::nullopt; ///< held at once

  /// Invalid boxes take no part. If this is not null, the call leaves their number here.
  std::int64_t* invalid_count = nullptr;

  /// Suppression takes only so many of each segment's best boxes, and keeps at most so many.
  std::optional<std::int64_t> max_taken = std::nullopt;
  std::optional<std::int64_t> max_kept = std::nullopt;
};

} // namespace box
} // namespace torsor
