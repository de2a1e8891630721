#include "batch/scenes.hpp"

#include "box/score_order.hpp"
#include "io/names.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>

namespace torsor::detail::batch {

Numbering::Numbering(io::Field field, const std::vector<const io::BoxTable*>& tables)
    : field_(field), numbers_(tables.size()) {
  std::vector<std::tuple<std::pair<std::size_t, std::string>, std::size_t, std::size_t>> all;
  for (std::size_t t = 0; t < tables.size(); ++t) {
    if (const io::Annotation* column = columns_.emplace_back(tables[t]->find(field))) {
      numbers_[t].resize(column->names().size());
      for (std::size_t i = 0; i < column->names().size(); ++i) {
        all.emplace_back(key_of(column->names()[i]), t, i);
      }
    }
  }
  std::ranges::sort(all);
  for (const auto& [key, table, position] : all) {
    if (names_.empty() || key != key_of(names_.back())) {
      names_.push_back(columns_[table]->names()[position]);
    }
    numbers_[table][position] = std::ssize(names_) - 1;
  }
}

std::pair<std::size_t, std::string> Numbering::key_of(std::string name) const {
  if (field_ == io::Field::class_name) {
    // Only whole numbers, since 1.1 and 1.10 may be two entries of a catalogue.
    if (const std::string number = io::plain_number(name); number.find('.') == std::string::npos) {
      name = number;
    }
    std::ranges::transform(name, name.begin(), [](unsigned char c) { return std::tolower(c); });
  }
  const bool is_number = name.find_first_not_of("0123456789") == std::string::npos;
  return {is_number ? name.size() : SIZE_MAX, name};
}

std::optional<Index> Numbering::find(const std::string& name) const {
  const auto place =
      std::ranges::find(names_, key_of(name), [&](const std::string& own) { return key_of(own); });
  return place != names_.end() ? std::optional(place - names_.begin()) : std::nullopt;
}

Scenes::Scenes(std::vector<Member> members, std::span<const double> scores)
    : members_(std::move(members)) {
  std::ranges::sort(members_, {}, [&](const Member& member) {
    return std::tuple(member.scene, scores.empty() ? 0 : falling_key(scores[member.row]),
                      member.row);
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

Tensor Scenes::offsets(Chunk scenes) const {
  Tensor offsets = Tensor::empty({scenes.size() + 1}, int64);
  std::ranges::transform(std::span(starts_).subspan(scenes.first, scenes.size() + 1),
                         offsets.data<Index>(),
                         [&](Index start) { return start - starts_[scenes.first]; });
  return offsets;
}

void require_field(const io::BoxTable& table, io::Field field) {
  if (table.find(field) == nullptr && table.boxes->rows() > 0) {
    const std::string& name = io::names_of(field).front();
    fail(table.boxes->name, " has no ", name, " for its rows. It needs a column named ", name,
         ", or in HDF5 a dataset of that name beside the boxes. --columns can rename another");
  }
}

void check_scores(const Workspace& workspace, const io::Source& source,
                  std::span<const double> scores) {
  const auto is_nan = [](double score) { return std::isnan(score); };
  const Index count = std::ranges::count_if(scores, is_nan);
  if (count == 0) {
    return;
  }
  const Index row = std::ranges::find_if(scores, is_nan) - scores.begin();
  const std::string problem = text(source.name, ", ", source.about_row(row, "the score is NaN"),
                                   count > 1 ? text(", as are ", count - 1, " more") : "");
  if (!workspace.options().keep_invalid) {
    fail(problem, ". Mend it, or add --keep-invalid to rank it last");
  }
  workspace.note(problem + ". It ranks last");
}

} // namespace torsor::detail::batch
