#include "box/scenes.hpp"

#include <torsor/torsor.hpp>

#include <gmock/gmock.h>

#include <future>

namespace torsor::test {
namespace {

using Space = Kokkos::DefaultExecutionSpace;
namespace tools = Kokkos::Tools::Experimental;

struct Event {
  std::string kind, label;
  std::uint32_t instance;
};

/// What Kokkos Tools sees of a call.
template <class Call>
std::vector<Event> events_of(const Call& call) {
  static std::vector<Event> events;
  events.clear();
  const auto launch = [](const char* label, std::uint32_t instance, std::uint64_t*) {
    events.push_back({"launch", label, instance});
  };
  tools::EventSet callbacks{};
  callbacks.begin_parallel_for = callbacks.begin_parallel_reduce = callbacks.begin_parallel_scan =
      launch;
  callbacks.begin_fence = [](const char* label, std::uint32_t instance, std::uint64_t*) {
    if (!std::string_view(label).ends_with("Profile Tool Fence")) { // made for these callbacks
      events.push_back({"fence", label, instance});
    }
  };
  callbacks.allocate_data = [](Kokkos_Profiling_SpaceHandle, const char* label, const void*,
                               std::uint64_t) { events.push_back({"allocation", label, 0}); };
  callbacks.push_region = [](const char* label) { events.push_back({"push", label, 0}); };
  callbacks.pop_region = [] { events.push_back({"pop", "torsor::", 0}); };
  const tools::EventSet before = tools::get_callbacks();
  tools::set_callbacks(callbacks);
  call();
  tools::set_callbacks(before);
  return events;
}

/// Calls into every area, on Views and Tensors, and keeps what they return.
class Workload {
public:
  Workload(const Space& exec, int frames)
      : exec_(exec), views_(upload<Space, double>(RandomBoxes(1).boxes(4 * frames, 1))),
        iou_(poisoned<Space, double>(std::int64_t{4} * frames, 4 * frames)),
        boxes_(from_view(views_, exec)),
        frames_(boxes_, Tensor::arange(0, 4 * frames + 1, 4, int64, exec)) {}

  std::vector<Tensor> on_frames() const {
    const Tensor scores = boxes_.index_along(1, 0);
    return {box::overlap_ragged(frames_, frames_).iou, box::overlap_sparse(frames_, frames_).iou,
            box::nms(frames_, scores, 0.1), box::match({frames_}, {frames_, scores}, {0.5})};
  }

  std::vector<Tensor> everything() const {
    box::overlap(exec_, views_, views_, skip, iou_);
    const Tensor iou = from_view(iou_, exec_);
    const Tensor poses = lie::exp<SE3>(boxes_.slice(1, 0, 6));
    const Tensor points = boxes_.slice(1, 3, 6);
    const Tensor matrices = lie::as_matrix<SE3>(poses);
    std::vector<Tensor> results = on_frames();
    results.insert(results.end(),
                   {box::overlap_backward({{}, iou}, boxes_, boxes_).first,
                    box::diou_loss(boxes_, boxes_[0]),
                    box::contact_paired(boxes_, boxes_[0]).normal,
                    box::distance_paired_backward(iou[0], boxes_, boxes_[0]).second,
                    box::intersection_paired(boxes_, boxes_).centroid, box::fit(boxes_).poses,
                    lie::act_backward<SE3>(points, poses[0], points)[0], (iou + iou.T()).sum(0),
                    iou.argmax(1), iou.get({iou > 0.1}), linalg::inverse(matrices),
                    linalg::svd(matrices).s, linalg::matmul(iou, iou)});
    results.push_back(box::to_convention(box::upright(box::transform(poses, boxes_)),
                                         box::Convention::named("planar")));
    score::evaluate(score::Indoor{}, {frames_}, {frames_, frames_.boxes.T()[0]});
    box::validate(boxes_);
    return results;
  }

private:
  Space exec_;
  Matrix<Space, double> views_, iou_;
  Tensor boxes_;
  box::BoxList frames_;
};

std::vector<Space> two_instances() {
  if (Space().concurrency() < 2) {
    return {Space(), Space()};
  }
  return Kokkos::Experimental::partition_space(Space(), std::vector{1, 1});
}

TEST(Guest, LabelsItsWorkAndKeepsItsMemory) {
  const Space exec = two_instances()[0];
  const Workload workload(exec, 20);
  release_memory();
  const std::vector<Event> cold = events_of([&] { workload.everything(); });
  const std::vector<Event> warm = events_of([&] { workload.everything(); });

  for (const Event& event : cold) {
    // Kokkos fills Views and keeps scratch memory under its own name.
    EXPECT_THAT(event.label, testing::ContainsRegex("^(torsor|Kokkos)::|^HostSpace(::| fence)"))
        << event.kind;
  }
  EXPECT_GT(std::ranges::count(cold, "torsor::core::pool", &Event::label), 10);
  EXPECT_GT(std::ranges::count(warm, "launch", &Event::kind), 50);
  for (const Event& event : warm) {
    if (event.kind == "allocation") { // Kokkos's own, for a team or for a large functor
      EXPECT_THAT(event.label, testing::ContainsRegex("^Kokkos::.*([Ss]cratch|USMObjectMem)"));
    }
  }
}

TEST(Guest, KeepsToTheCallersInstanceAndDoesNotFenceGlobally) {
  const std::vector<Space> instances = two_instances();
  const Space& exec = instances[0];
  if (tools::device_id(exec) == tools::device_id(instances[1])) {
    GTEST_SKIP() << "Kokkos Tools cannot tell instances of " << Space::name() << " apart";
  }
  const Workload workload(exec, 20);
  workload.everything();
  // Kokkos puts the GPU's number in the identifier of a launch, but not in that of a fence.
  const std::uint32_t of_launches = tools::device_id(exec);
  const std::uint32_t of_fences =
      tools::device_id_root<Space>() + tools::identifier_from_devid(of_launches).instance_id;
  for (const Event& event : events_of([&] { workload.everything(); })) {
    if (event.kind == "launch" || event.kind == "fence") {
      EXPECT_EQ(event.instance, event.kind == "fence" ? of_fences : of_launches)
          << event.kind << ' ' << event.label;
    }
  }
}

TEST(Guest, EachCallIsOneProfilingRegion) {
  const Workload workload(Space(), 20);
  std::vector<std::string> regions;
  int depth = 0;
  for (const Event& event : events_of([&] { workload.everything(); })) {
    if (event.kind == "push") {
      regions.push_back(event.label);
      ++depth;
    }
    EXPECT_EQ(depth, 1) << event.kind << ' ' << event.label;
    depth -= event.kind == "pop" ? 1 : 0;
  }
  EXPECT_EQ(depth, 0);
  for (const char* call :
       {"box::overlap", "box::nms", "box::match", "box::validate", "box::contact_paired",
        "box::transform", "box::upright", "score::evaluate", "lie::exp", "lie::act_backward",
        "tensor::add", "tensor::sum", "tensor::get", "linalg::inverse", "linalg::svd"}) {
    EXPECT_EQ(std::ranges::count(regions, std::string("torsor::") + call), 1) << call;
  }
}

TEST(Guest, LaunchesAsOftenForManyFramesAsForFew) {
  const auto launches = [](int frames) {
    const Workload workload(Space(), frames);
    return std::ranges::count_if(events_of([&] { workload.on_frames(); }), [](const Event& event) {
      // A sort takes a launch for each doubling of its pieces, and a tree for each level.
      return event.kind == "launch" && event.label != "torsor::core::merge" &&
             event.label != "torsor::box::nodes";
    });
  };
  EXPECT_EQ(launches(3), launches(700));
}

TEST(Guest, TwoThreadsOnTheirOwnInstancesGetWhatOneDoes) {
  if (std::string_view(Space::name()) == "Threads") {
    GTEST_SKIP() << "Kokkos's Threads takes launches only from the thread that started it";
  }
  const auto values = [](const Workload& workload) {
    std::vector<std::vector<double>> all;
    for (const Tensor& result : workload.everything()) {
      all.push_back(result.to(float64).to_vector<double>());
    }
    return all;
  };
  const std::vector<Space> instances = two_instances();
  const Workload workloads[] = {{instances[0], 20}, {instances[1], 30}};
  const std::array alone{values(workloads[0]), values(workloads[1])};
  const auto repeats = [&](int i) {
    int same = 0;
    while (same < 20 && values(workloads[i]) == alone[i]) {
      ++same;
    }
    return same;
  };
  auto other = std::async(std::launch::async, repeats, 1);
  EXPECT_EQ(repeats(0), 20);
  EXPECT_EQ(other.get(), 20);
}

} // namespace
} // namespace torsor::test
