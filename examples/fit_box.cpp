// Fits freely rotated boxes to targets, by gradient descent on the distance-IoU loss.
// Usage: fit_box [BOXES], the targets, by default one.

#include "example.hpp"

#include <torsor/batch/read.hpp>

using namespace torsor;

void fit(const Arguments& arguments) {
  const Tensor given = arguments.empty()
                           ? Tensor::of<double>({{1, 2, 3, 2, 1, 0.5, 0.3, -0.2, 0.5, 0.8}})
                           : box::convert(batch::read_boxes(arguments[0]), BoxForm::pose);
  const Tensor targets = given.to(Device::kokkos_default());
  const Slice centre{0, 3};
  const Slice size{3, 6};

  // Each starts as an upright cube, too far from its target to touch it.
  const Tensor length = targets.slice(1, size).max(1, true);
  const Tensor boxes = Tensor::zeros(targets.shape(), float64, targets.executor());
  boxes.slice(1, centre) = targets.slice(1, centre) + 1.5 * length;
  boxes.slice(1, size) = length;
  boxes.index_along(1, 9) = 1;

  // Adam, with steps in proportion to the box.
  constexpr int steps = 1500;
  const Tensor one = Tensor::ones({}, float64, targets.executor());
  const Tensor unit = Tensor::ones(targets.shape(), float64, targets.executor());
  Tensor mean = 0 * unit;
  Tensor square = 0 * unit;
  for (int step = 0; step <= steps; ++step) {
    if (step % 300 == 0) {
      std::cout << "step " << step << ": mean IoU " << std::fixed
                << box::overlap_paired(boxes, targets).iou.mean().item<double>() << '\n';
    }
    unit.slice(1, size) = boxes.slice(1, size);
    unit.slice(1, centre) = boxes.slice(1, size).mean(1, true);
    const Tensor gradient = box::diou_loss_backward(one, boxes, targets).first * unit;
    mean = 0.9 * mean + 0.1 * gradient;
    square = 0.95 * square + 0.05 * gradient * gradient;
    boxes -= 0.05 * std::pow(1e-3, 1.0 * step / steps) * unit * mean / (sqrt(square) + 1e-12);
  }
  std::cout << "the first target: " << targets[0] << "\nits fit:          " << boxes[0] << '\n';
}

int main(int argc, char** argv) {
  return run_example(argc, argv, fit);
}
