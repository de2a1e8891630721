// Blocks settle on the floor of a bin that is periodic in x and y, on one rank or several.
// Usage: rigid_bodies [STEPS [DAMPING [CHECKPOINT.h5]]], by default 6000 steps with a damping of 2.
// Goes on from the checkpoint if one is named, and writes rigid_bodies.h5.

#include "example.hpp"
#include "world.hpp"

#include <torsor/batch/read.hpp>
#include <torsor/batch/write.hpp>

#include <iomanip>

using namespace torsor;

using Exec = Kokkos::DefaultExecutionSpace;
using Vector = Vec3<double>;
using Block = PoseBox<double>;

/// Every block has a mass of 1.
struct Motion {
  using RowOf = double;

  Vector velocity, angular_momentum;
};

using Blocks = Kokkos::View<Block*>;
using Motions = Kokkos::View<Motion*>;
using Wrenches = Kokkos::View<Wrench<double>*>;

constexpr int block_count = 256;
constexpr double width = 12;
constexpr double gravity = 9.81;
constexpr double stiffness = 2e4;  // a contact of depth d holds the energy stiffness d^2 / 2
constexpr double time_step = 5e-4; // a bounce takes about 20 of these

KOKKOS_FUNCTION Vector spin(const Block& block, const Motion& motion) {
  const Vector squares = block.size * block.size;
  const Vector inertia = (Vector::filled(sum(squares)) - squares) / 12;
  const Vector in_own_axes = rotate(block.rotation.conjugate(), motion.angular_momentum);
  return rotate(block.rotation, in_own_axes / inertia);
}

KOKKOS_FUNCTION Block turned(const Block& block, const Vector& angle) {
  const SO3<double> rotation = SO3<double>::exp(angle) * SO3<double>(block.rotation);
  return {block.centre, block.size, rotation.rotation()};
}

void scatter(const Blocks& blocks, const Motions& motions) {
  Kokkos::parallel_for(
      "scatter", block_count, KOKKOS_LAMBDA(int i) {
        const Vector cell = Vec3<int>{i % 8, i / 8 % 8, i / 64}.cast<double>();
        const Vector noise{Kokkos::sin(i * 1.7), Kokkos::sin(i * 2.9), Kokkos::sin(i * 4.3)};
        blocks(i) = turned({1.5 * cell + Vector{0, 0, 1}, {1.1, 0.8, 0.5}, {{}, 1}}, 2 * noise);
        motions(i) = {noise + Vector{0.5, 0, 0}, {}};
      });
}

/// For this rank's blocks, which are rows of `all` from `first` on. Returns their potential energy.
double find_wrenches(const BoxIndex<Exec, double>& index, const Blocks& all, const Blocks& own,
                     int first, const Wrenches& wrenches) {
  const Exec exec;
  const auto near = index.query(exec, box::within(own, 0));
  const box::Shifted list{near.pairs, near.shifts, {width, width, 0}};
  const Kokkos::View<double*> distance("distance", near.pairs.extent(0));
  const Kokkos::View<double*> slope("energy by distance", distance.size());
  box::contact_listed(exec, own, all, list, box::Contacts{distance});

  // A pair is listed under both its blocks, so each has half its energy. A block also meets itself.
  double in_pairs = 0;
  const auto pairs = near.pairs;
  Kokkos::parallel_reduce(
      "springs", distance.size(),
      KOKKOS_LAMBDA(int i, double& energy) {
        const double depth =
            first + pairs(i, 0) == pairs(i, 1) ? 0 : Kokkos::max(-distance(i), 0.0);
        slope(i) = -stiffness * depth;
        energy += stiffness * depth * depth / 4;
      },
      in_pairs);
  const Blocks gradient("gradient", own.size());
  box::distance_listed_backward(exec, slope, own, all, list, gradient, skip);
  box::wrench(exec, gradient, own, wrenches);

  // The same calls serve a single block within a kernel.
  double of_each = 0;
  Kokkos::parallel_reduce(
      "floor and gravity", own.size(),
      KOKKOS_LAMBDA(int i, double& energy) {
        const HalfSpace<double> floor{{0, 0, 1}, 0};
        const double depth = Kokkos::max(-box::contact(own(i), floor).distance, 0.0);
        const Wrench<double> push =
            box::wrench(box::distance_backward(-stiffness * depth, own(i), floor).first, own(i));
        wrenches(i).force += push.force - Vector{0, 0, gravity};
        wrenches(i).torque += push.torque;
        energy += stiffness * depth * depth / 2 + gravity * own(i).centre[2];
      },
      of_each);
  return in_pairs + of_each;
}

/// Half a step of the velocities. A step of Verlet's method is a kick, a drift and a kick.
void kick(const Motions& motions, const Wrenches& wrenches, double damping) {
  const double kept = std::exp(-damping * time_step / 2);
  Kokkos::parallel_for(
      "kick", motions.size(), KOKKOS_LAMBDA(int i) {
        motions(i) = {kept * motions(i).velocity + time_step / 2 * wrenches(i).force,
                      kept * motions(i).angular_momentum + time_step / 2 * wrenches(i).torque};
      });
}

void drift(const Blocks& blocks, const Motions& motions) {
  Kokkos::parallel_for(
      "drift", blocks.size(), KOKKOS_LAMBDA(int i) {
        const Block midway = turned(blocks(i), time_step / 2 * spin(blocks(i), motions(i)));
        blocks(i) = turned(blocks(i), +time_step * spin(midway, motions(i)));
        blocks(i).centre += +time_step * motions(i).velocity;
      });
}

/// The momentum along x and y, which neither the floor nor gravity changes, and the kinetic energy.
Vector totals(const Blocks& blocks, const Motions& motions) {
  Vector total{};
  Kokkos::parallel_reduce(
      "totals", blocks.size(),
      KOKKOS_LAMBDA(int i, Vector& part) {
        const Motion motion = motions(i);
        const double twice_kinetic = dot(motion.velocity, motion.velocity) +
                                     dot(motion.angular_momentum, spin(blocks(i), motion));
        part += {motion.velocity[0], motion.velocity[1], twice_kinetic / 2};
      },
      total);
  return total;
}

void simulate(const Arguments& arguments) {
  const World world;
  const int steps = arguments.empty() ? 6000 : std::stoi(arguments[0]);
  const double damping = arguments.size() < 2 ? 2 : std::stod(arguments[1]);
  const Blocks all("blocks", block_count);
  const Motions all_motions("motions", block_count);
  if (arguments.size() < 3) {
    scatter(all, all_motions);
  } else {
    from_view(all).copy_from(batch::read_boxes(arguments[2] + ":/boxes"));
    from_view(all_motions)
        .copy_from(batch::read_table(arguments[2] + ":/motions", {"vx vy vz lx ly lz"}));
  }

  // Every rank knows where all the blocks are, and moves its own share of them.
  const std::pair<int, int> rows = world.share_of(block_count);
  const Blocks own = Kokkos::subview(all, rows);
  const Motions motions = Kokkos::subview(all_motions, rows);
  const Wrenches wrenches("wrenches", own.size());
  BoxIndex index(Exec(), all, {.period = {width, width, 0}});
  double potential = find_wrenches(index, all, own, rows.first, wrenches);
  for (int step = 0;; ++step) {
    if (step % 1000 == 0 || step >= steps) {
      const Vector own_totals = totals(own, motions);
      const Vec2<double> momentum{World::sum(own_totals[0]), World::sum(own_totals[1])};
      const double kinetic = World::sum(own_totals[2]);
      world.out() << std::fixed << std::setprecision(8) << "step " << step << ": momentum "
                  << momentum << ", kinetic energy " << kinetic << ", total energy "
                  << kinetic + World::sum(potential) << '\n';
    }
    if (step >= steps) {
      break;
    }
    kick(motions, wrenches, damping);
    drift(own, motions);
    world.share_rows(all);
    index.refit(Exec(), all);
    potential = find_wrenches(index, all, own, rows.first, wrenches);
    kick(motions, wrenches, damping);
  }
#if TORSOR_HAS_HDF5
  batch::write_arrays(World::ranks(), "rigid_bodies.h5",
                      {{"boxes", from_view(own)}, {"motions", from_view(motions)}},
                      {.force = true});
  world.out() << "wrote rigid_bodies.h5\n";
#endif
}

int main(int argc, char** argv) {
  const World::Guard mpi(argc, argv);
  return run_example(argc, argv, simulate);
}
