#include "score/scenes.hpp"

#include "box/score_order.hpp"

#include <algorithm>
#include <tuple>

namespace torsor::detail {

Scenes::Scenes(std::vector<Member> members, std::span<const double> scores, Ties ties)
    : members_(std::move(members)) {
  std::ranges::sort(members_, {}, [&](const Member& member) {
    return std::tuple(member.scene, scores.empty() ? 0 : falling_key(scores[member.row]),
                      ties == Ties::later_row ? -member.row : member.row);
  });
}

std::vector<Index> Scenes::occupied() const {
  std::vector<Index> scenes;
  for (const Member& member : members_) {
    if (scenes.empty() || scenes.back() != member.scene) {
      scenes.push_back(member.scene);
    }
  }
  return scenes;
}

void Scenes::renumber(const std::vector<Index>& scenes) {
  const std::vector<Member> members = std::move(members_);
  rows_.resize(members.size());
  std::ranges::transform(members, rows_.begin(), &Member::row);
  for (const Index scene : scenes) {
    starts_.push_back(std::ranges::lower_bound(members, scene, {}, &Member::scene) -
                      members.begin());
  }
  starts_.push_back(std::ssize(members));
}

std::vector<Index> Scenes::offsets(Chunk scenes) const {
  std::vector<Index> offsets(scenes.size() + 1);
  std::ranges::transform(std::span(starts_).subspan(scenes.first, offsets.size()), offsets.begin(),
                         [&](Index start) { return start - starts_[scenes.first]; });
  return offsets;
}

} // namespace torsor::detail
