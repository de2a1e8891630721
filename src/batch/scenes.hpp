#pragma once

#include "batch/workspace.hpp"

/// Sorting the rows of files into scenes, the boxes that see each other: a frame's, or a class's in
/// a frame.
namespace torsor::detail::batch {

/// Numbers the names of one field across files: whole numbers first, by value, and then the rest.
/// Classes are the same whatever their letter case, and so are 1 and 1.0.
class Numbering {
public:
  Numbering(io::Field field, const std::vector<const io::BoxTable*>& tables);

  const std::vector<std::string>& names() const { return names_; }
  std::optional<Index> find(const std::string& name) const;

  /// 0 if the table lacks the field.
  Index of_row(std::size_t table, Index row) const {
    const io::Annotation* column = columns_[table];
    return column != nullptr ? numbers_[table][static_cast<std::size_t>(column->values()[row])] : 0;
  }

private:
  std::pair<std::size_t, std::string> key_of(std::string name) const;

  io::Field field_;
  std::vector<const io::Annotation*> columns_;
  std::vector<std::string> names_;
  std::vector<std::vector<Index>> numbers_;
};

/// The rows that take part, scene by scene, and within one by falling score and then in file order.
class Scenes {
public:
  struct Member {
    Index scene, row;
  };

  /// `scores` may be empty.
  Scenes(std::vector<Member> members, std::span<const double> scores);

  /// The scenes that have a member, in order.
  std::vector<Index> occupied() const;

  /// From now on scenes are numbered by their places in this list.
  void renumber(const std::vector<Index>& scenes);

  Index size(Chunk scenes) const { return starts_[scenes.last] - starts_[scenes.first]; }
  std::span<const Index> rows(Chunk scenes) const {
    return std::span(rows_).subspan(starts_[scenes.first], size(scenes));
  }

  /// As a ragged list has them.
  Tensor offsets(Chunk scenes) const;

private:
  std::vector<Member> members_;
  std::vector<Index> rows_, starts_;
};

/// Throws unless the table has the field, or has no rows.
void require_field(const io::BoxTable& table, io::Field field);

inline std::span<const double> scores_of(const io::BoxTable& table) {
  const io::Annotation* scores = table.find(io::Field::score);
  return scores != nullptr ? scores->values() : std::span<const double>();
}

/// Throws for a NaN, or with --keep-invalid says how many there are.
void check_scores(const Workspace& workspace, const io::Source& source,
                  std::span<const double> scores);

} // namespace torsor::detail::batch
