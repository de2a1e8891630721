#pragma once

#include "box/scenes.hpp"
#include "support/contact_oracle.hpp"

#include <torsor/box/batch_contact.hpp>
#include <torsor/box/contact.hpp>

#include <functional>
#include <map>

namespace torsor::test {

using Pose = RandomBoxes::Pose;
using PosePair = std::pair<Pose, Pose>;

inline Vec3<double> vector_at(const Table& table, std::int64_t row, int first = 0) {
  return {table(row, first), table(row, first + 1), table(row, first + 2)};
}

inline BoxValues point_box(const Vec3<double>& p) {
  return {p[0], p[1], p[2], 0, 0, 0, 0};
}

/// Puts b on top of a, at this distance along a's z axis, and then turns both alike.
inline PosePair stacked(RandomBoxes& random, Pose b, double distance, bool in_any_frame = true) {
  const Pose a{
      {}, 2 * Vec3<int>{random.integer(1, 3), random.integer(1, 3), 1}.cast<double>() / 4, {{}, 1}};
  b.centre[2] +=
      distance - true_gap_along(RandomBoxes::values(a), RandomBoxes::values(b), {0, 0, 1});
  const Quaternion<double> frame = in_any_frame ? random.rotation() : a.rotation;
  return {{a.centre, a.size, frame}, {rotate(frame, b.centre), b.size, frame * b.rotation}};
}

inline Quaternion<double> turn_about(int axis, double angle) {
  Quaternion<double> q{{}, std::cos(angle / 2)};
  q.xyz[axis] = std::sin(angle / 2);
  return q;
}

/// Sides and places on a grid, so that faces are flush and edges meet, then a turn of this size.
inline Pose on_grid(RandomBoxes& random, double turn) {
  const auto quarters = [&](int low, int high) {
    return Vec3<int>{random.integer(low, high), random.integer(low, high),
                     random.integer(low, high)}
               .cast<double>() /
           4;
  };
  return {quarters(-5, 5), 2 * quarters(1, 3), random.quarter_turns() * random.nudge(turn)};
}

/// Either way from zero, or zero itself.
inline double small_distance(RandomBoxes& random) {
  return random.integer(-1, 1) * random.power_of_ten(-15, -1);
}

inline const std::map<std::string, std::function<PosePair(RandomBoxes&)>> contact_families = {
    {"random", [](RandomBoxes& random) { return PosePair{random.box(1), random.box(1)}; }},
    {"face on face",
     [](RandomBoxes& random) {
       const Pose b{random.vector(-0.5, 0.5), random.vector(0.5, 1.5),
                    turn_about(2, random.uniform(-4, 4))};
       return stacked(random, b, small_distance(random));
     }},
    {"edge on edge",
     [](RandomBoxes& random) {
       // Ridges that cross at any angle, down to parallel.
       const double crossing = random.integer(0, 1) * random.power_of_ten(-16, 0.2);
       const Pose a{{}, random.vector(0.5, 1.5), turn_about(0, random.uniform(0.3, 1.2))};
       Pose b{random.vector(-0.2, 0.2), random.vector(0.5, 1.5),
              turn_about(2, crossing) * turn_about(0, random.uniform(0.3, 1.2))};
       b.centre[2] += small_distance(random) -
                      true_gap_along(RandomBoxes::values(a), RandomBoxes::values(b), {0, 0, 1});
       return PosePair{a, b};
     }},
    {"flush",
     [](RandomBoxes& random) {
       return stacked(random, on_grid(random, 0), small_distance(random),
                      random.integer(0, 1) == 0);
     }},
    {"nearly parallel",
     [](RandomBoxes& random) {
       return stacked(random, on_grid(random, random.power_of_ten(-16, -1)),
                      small_distance(random));
     }},
    {"on a grid",
     [](RandomBoxes& random) {
       return stacked(random, on_grid(random, random.integer(0, 1) * random.power_of_ten(-16, -6)),
                      random.integer(-4, 2) / 4.0);
     }},
    {"thin",
     [](RandomBoxes& random) {
       PosePair pair{random.box(0.5), random.box(0.5)};
       for (int k = 0; k < 2; ++k) {
         pair.first.size[random.integer(0, 2)] = random.power_of_ten(-4, 0);
         pair.second.size[random.integer(0, 2)] = random.power_of_ten(-4, 0);
       }
       return pair;
     }},
    {"scaled",
     [](RandomBoxes& random) {
       const double scale = random.power_of_ten(-9, 9);
       const auto scaled = [&](const Pose& box) {
         return Pose{scale * box.centre, scale * box.size, box.rotation};
       };
       return PosePair{scaled(random.box(1)), scaled(random.box(1))};
     }},
    {"far from the origin", [](RandomBoxes& random) {
       PosePair pair{random.box(1), random.box(1)};
       const Vec3<double> place = random.power_of_ten(2, 6) * random.vector(-1, 1);
       pair.first.centre += place;
       pair.second.centre += place;
       return pair;
     }}};

template <class T>
std::pair<Table, Table> contact_pairs(const std::function<PosePair(RandomBoxes&)>& make,
                                      int count) {
  RandomBoxes random(testing::UnitTest::GetInstance()->random_seed() * GTEST_FLAG_GET(shuffle));
  std::pair<Table, Table> pairs;
  for (int i = 0; i < count; ++i) {
    const auto [a, b] = make(random);
    pairs.first.append(RandomBoxes::values(a));
    pairs.second.append(RandomBoxes::values(b));
  }
  return {rounded_to<T>(pairs.first), rounded_to<T>(pairs.second)};
}

using ContactTables = box::Contacts<Table, Table, Table, Table, Table>;

/// Of row with row, unless there is a list.
template <class Space, class T, class... List>
ContactTables contacts_of(const Table& a, const Table& b, std::int64_t count, const List&... list) {
  const auto vectors = [&] { return poisoned<Space, T>(count, 3); };
  const auto distance = poisoned<Space, T>(count, 1);
  const Matrix<Space, ContactState> state("test", count, 1);
  const box::Contacts to{column(distance), vectors(), vectors(), vectors(), column(state)};
  if constexpr (sizeof...(List) == 0) {
    box::contact_paired(Space(), upload<Space, T>(a), upload<Space, T>(b), to);
  } else {
    box::contact_listed(Space(), upload<Space, T>(a), upload<Space, T>(b), list..., to);
  }
  return {download(distance), download(to.normal), download(to.point_a), download(to.point_b),
          download(state)};
}

template <class Space, class T>
ContactTables contacts_of(const Table& a, const Table& b) {
  return contacts_of<Space, T>(a, b, a.rows());
}

} // namespace torsor::test
