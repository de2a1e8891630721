#pragma once

#include <torsor/box/detail/hull.hpp>

#include <Kokkos_BitManipulation.hpp>

/// A convex solid that planes cut down, kept as a list of edges that know their two faces.
///
/// Each vertex is judged once against each plane, and every face that loses a part is closed
/// again. So the surface stays closed however the rounding falls, and faces that nearly coincide
/// with a plane move the volume by no more than they miss it.
namespace torsor::detail {

/// Keeps the points x where dot(normal, x) <= offset.
struct Wall {
  Vec3<double> normal;
  double offset;
  double rounding; ///< of a height: a vertex that is nearer than this lies on the wall

  TORSOR_FUNCTION double height(const Vec3<double>& point) const {
    return normal[0] * point[0] + (normal[1] * point[1] + (normal[2] * point[2] - offset));
  }
};

struct Mass {
  double volume;
  Vec3<double> centroid;
};

class Polytope {
public:
  /// The cube [-1, 1]^3. Its face 2 k lies where coordinate k is -1, and face 2 k + 1 opposite.
  TORSOR_FUNCTION Polytope() : edge_count_(12), face_count_(6) {
    TORSOR_UNROLL
    for (int sides = 0; sides < 8; ++sides) {
      const Vec3<int> side{sides & 1, (sides >> 1) & 1, sides >> 2};
      place(sides, (2 * side - Vec3<int>::filled(1)).cast<double>());
    }
    TORSOR_UNROLL
    for (int i = 0; i < 12; ++i) {
      edges_[i] = Edge::of_cube(i);
    }
  }

  /// Its faces are the hull's triangles.
  TORSOR_FUNCTION explicit Polytope(const Hull& hull)
      : edge_count_(Hull::edge_count), face_count_(Hull::triangle_count) {
    TORSOR_UNROLL
    for (int sides = 0; sides < 8; ++sides) {
      place(sides, hull.corners[sides]);
    }
    TORSOR_UNROLL
    for (int i = 0; i < Hull::edge_count; ++i) {
      edges_[i] = hull.edge(i);
    }
    pad();
  }

  /// False if nothing is left but what touches the wall. There may be 12 calls.
  TORSOR_FUNCTION bool cut(const Wall& wall) {
    // Unused places are tested too, which lets a CPU take several at once and a GPU's threads stay
    // in step.
    const Wall plane = wall;
    const auto [outside, inside] = sets_of(vertex_count_, [&](auto i) TORSOR_INLINE {
      const double height = plane.height(vertex(i));
      KOKKOS_IF_ON_HOST((heights_[i] = height;))
      return TwoSets{height > plane.rounding ? 1U : 0U, height < -plane.rounding ? 1U : 0U};
    });
    if ((inside & in_use_) == 0) {
      edge_count_ = 0;
      return false;
    }
    if ((outside & in_use_) != 0) {
      cut_off(outside & in_use_, plane);
    }
    return true;
  }

  /// Summed over tetrahedra between its own vertices, so that a sliver is as accurate as they are.
  /// An empty polytope has no centroid.
  template <bool WithCentroid>
  KOKKOS_FUNCTION Mass mass() const {
    if (edge_count_ == 0) {
      return {overflowed_ ? not_a_number<double> : 0, Vec3<double>::filled(+not_a_number<double>)};
    }
    unsigned on_face[most_faces];
    for (int i = 0; i < edge_count_; ++i) {
      on_face[edges_[i].left()] = on_face[edges_[i].right()] = edges_[i].from();
    }
    const Vec3<double> apex = vertex(edges_[0].from());
    double six_volumes = 0;
    Vec3<double> moment{};
    for (int i = 0; i < edge_count_; ++i) {
      const Edge edge = edges_[i];
      const Vec3<double> from = vertex(edge.from());
      const Vec3<double> to = vertex(edge.to());
      const Vec3<double> left = vertex(on_face[edge.left()]);
      const Vec3<double> right = vertex(on_face[edge.right()]);
      const Vec3<double> normal = cross(from - apex, to - from);
      six_volumes += dot(normal, left - right);
      if constexpr (WithCentroid) {
        const Vec3<double> ends = (from - apex) + (to - apex);
        moment += dot(normal, left - apex) * (ends + (left - apex)) -
                  dot(normal, right - apex) * (ends + (right - apex));
      }
    }
    return {abs(six_volumes) / 6,
            WithCentroid ? apex + divide_or_zero(moment, 4 * six_volumes) : apex};
  }

  /// Calls visit(face, from, to) for each side of each face, anticlockwise from outside.
  template <class Visit>
  TORSOR_FUNCTION void for_each_side(const Visit& visit) const {
    for (int i = 0; i < edge_count_; ++i) {
      const Edge edge = edges_[i];
      visit(edge.left(), vertex(edge.from()), vertex(edge.to()));
      visit(edge.right(), vertex(edge.to()), vertex(edge.from()));
    }
  }

private:
  /// By Euler's formula, 24 faces have at most 44 vertices. The rest is room for those that a cut
  /// has not dropped yet. If that should ever run out, the volume is NaN.
  static constexpr int most_faces = 24;
  static constexpr int most_vertices = 64;

  /// Three edges meet at each new vertex, and 36 ends at the hull's own eight.
  static constexpr int most_edges = (3 * (most_vertices - 8) + 36) / 2;

  TORSOR_FUNCTION static int size_of(std::uint64_t set) {
    return Kokkos::Experimental::popcount_builtin(set);
  }

  TORSOR_FUNCTION Vec3<double> vertex(std::size_t i) const { return {x_[i], y_[i], z_[i]}; }

  TORSOR_FUNCTION void place(unsigned i, const Vec3<double>& point) {
    x_[i] = point[0];
    y_[i] = point[1];
    z_[i] = point[2];
  }

  struct TwoSets {
    std::uint64_t first, second;
  };

  /// Bit i of each set is that of test(i). It goes on to the next multiple of four, where a CPU's
  /// compiler can use its vector instructions, and a GPU's needs only one long shift for each four.
  template <class Test>
  TORSOR_FUNCTION static TwoSets sets_of(int count, const Test& test) {
    TwoSets sets{};
    const auto add = [](TwoSets& to, const TwoSets& bits, auto place) TORSOR_INLINE {
      to = {to.first | (bits.first << place), to.second | (bits.second << place)};
    };
    KOKKOS_IF_ON_HOST(
        (for (std::uint64_t i = 0; i < ((count + 3U) & ~3U); ++i) { add(sets, test(i), i); }))
    KOKKOS_IF_ON_DEVICE((for (int i = 0; i < count; i += 4) {
      TwoSets four = test(i);
      add(four, test(i + 1), 1);
      add(four, test(i + 2), 2);
      add(four, test(i + 3), 3);
      add(sets, four, i);
    }))
    return sets;
  }

  /// Gives values to the places that sets_of reads past the end. Their bits are dropped, so this
  /// only spares a CPU the slow arithmetic on whatever lay there.
  TORSOR_FUNCTION void pad() {
    KOKKOS_IF_ON_HOST((for (int i = 0; i < 3; ++i) {
      place(vertex_count_ + i, {});
      edges_[edge_count_ + i] = {};
    }))
  }

  TORSOR_FUNCTION static int first_of(std::uint64_t set) {
    return Kokkos::Experimental::countr_zero_builtin(set);
  }

  /// Each edge that crosses the wall is ended at a new vertex. There the outline of the face on its
  /// left leaves, and that of the face on its right comes back. A new edge then leads from each
  /// place where an outline leaves to one where it comes back.
  ///
  /// A CPU cannot predict which edges cross, so they are sorted by bits and not by branches.
  TORSOR_FUNCTION void cut_off(std::uint64_t outside, const Wall& wall) {
    const unsigned lid = face_count_++;
    std::uint64_t in_use = in_use_;
    int count = edge_count_;
    Edge openings[most_vertices]; // the new edges, as yet without their ends
    int opened = 0;
    unsigned open_faces = 0;
    for (int end = count, base = (end - 1) & ~63; base >= 0; end = base, base -= 64) {
      Edge* const block = edges_ + base;
      const auto [starts_out, ends_out] = sets_of(end - base, [&](auto i) TORSOR_INLINE {
        const std::uint64_t bytes = block[i].bytes;
        return TwoSets{(outside >> (bytes & 63)) & 1, (outside >> ((bytes >> 16) & 63)) & 1};
      });
      const std::uint64_t present = ~std::uint64_t{0} >> (64 - (end - base));
      const std::uint64_t crossing = (starts_out ^ ends_out) & present;
      if (size_of(in_use) + size_of(crossing) > most_vertices) {
        overflowed_ = true;
        edge_count_ = 0;
        in_use_ = 0;
        return;
      }
      for (std::uint64_t rest = crossing; rest != 0; rest &= rest - 1) {
        const int i = first_of(rest);
        const Edge old = block[i].reversed_if((starts_out >> i) & 1);
        const unsigned added = first_of(~in_use);
        in_use |= in_use + 1;
        place(added, crossing_point(old, wall));
        block[i] = Edge::of(old.from(), added, old.left(), old.right());
        openings[opened++] = Edge::of(added, 0, old.left(), lid);
        earlier_return_[added] = last_return_[old.right()];
        open_faces |= 1U << old.left();
        last_return_[old.right()] = static_cast<std::uint8_t>(added);
      }
      // The last edge of the list fills each gap, so the later gaps go first.
      for (std::uint64_t rest = starts_out & ends_out & present; rest != 0;) {
        const int last = 63 - Kokkos::Experimental::countl_zero_builtin(rest);
        block[last] = edges_[--count];
        rest ^= std::uint64_t{1} << last;
      }
    }
    const bool has_repeats = size_of(open_faces) < opened;
    for (int i = 0; i < opened; ++i) {
      const unsigned back = last_return_[openings[i].left()];
      if (has_repeats) [[unlikely]] {
        last_return_[openings[i].left()] = earlier_return_[back];
      }
      edges_[count++] = {openings[i].bytes | Edge::of(0, back, 0, 0).bytes};
    }
    edge_count_ = count;
    in_use_ = in_use & ~outside;
    vertex_count_ = 64 - Kokkos::Experimental::countl_zero_builtin(in_use_);
    pad();
  }

  /// The point at height 0. A start that lies on the wall is its own.
  TORSOR_FUNCTION static Vec3<double> between(const Vec3<double>& inner, const Vec3<double>& outer,
                                              double inner_height, double outer_height) {
    const double below = (abs(inner_height) - inner_height) / 2;
    return inner + quick_divide(below, below + abs(outer_height)) * (outer - inner);
  }

  /// Of an edge that leads outside.
  TORSOR_FUNCTION Vec3<double> crossing_point(Edge edge, [[maybe_unused]] const Wall& wall) const {
    const Vec3<double> inner = vertex(edge.from());
    const Vec3<double> outer = vertex(edge.to());
    // A GPU is shorter of cache than of arithmetic, and finds the heights again.
    KOKKOS_IF_ON_DEVICE((return between(inner, outer, wall.height(inner), wall.height(outer));))
    KOKKOS_IF_ON_HOST((return between(inner, outer, heights_[edge.from()], heights_[edge.to()]);))
  }

  double x_[most_vertices + 4], y_[most_vertices + 4], z_[most_vertices + 4];
  [[maybe_unused]] double heights_[most_vertices]; ///< only a CPU keeps them
  Edge edges_[most_edges + 4];

  /// For each face, a stack of the new vertices at which its outline comes back. It holds more than
  /// one only where rounding makes a wall cross the face several times.
  std::uint8_t last_return_[most_faces] = {};
  std::uint8_t earlier_return_[most_vertices];

  std::uint64_t in_use_ = 0xFF; ///< a bit for each vertex
  int vertex_count_ = 8;        ///< places, up to the last that is in use
  int edge_count_;
  unsigned face_count_;
  bool overflowed_ = false;
};

} // namespace torsor::detail
