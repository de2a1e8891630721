"""Trains a small network to give the oriented box of an object, from noisy corners.

Usage: scripts/python examples/train_regressor.py
"""

import torch

import torsor.torch

device = "cpu" if torsor.default_device() == "cpu" else "cuda"
torch.manual_seed(0)
network = torch.nn.Sequential(torch.nn.Linear(24, 128), torch.nn.GELU(), torch.nn.Linear(128, 7))
network.to(device)


def batch(count: int) -> tuple[torch.Tensor, torch.Tensor]:
    """What a sensor saw, and the true boxes: centres, sizes and yaws."""
    low = torch.tensor([-2, -2, -1, 3, 1.5, 1.2, -0.7], device=device)
    high = torch.tensor([2, 2, 1, 5, 2.5, 2.0, 0.7], device=device)
    boxes = torch.lerp(low, high, torch.rand(count, 7, device=device))
    corners = torsor.torch.convert(boxes, "corners").flatten(1)
    return corners + 0.05 * torch.randn_like(corners), boxes


@torch.compile(fullgraph=True)
def loss_and_boxes(seen: torch.Tensor, truth: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    with torch.autocast(device, torch.bfloat16):
        centres, log_sizes, yaws = network(seen).split([3, 3, 1], 1)
        boxes = torch.cat([centres, log_sizes.exp(), yaws], 1)
        # Torsor computes in float32. A box that overflows adds nothing, and ends nothing.
        loss = torsor.torch.giou_loss(boxes, truth, reduction="mean", invalid="zero")
    return loss, boxes.detach()


steps = 400
optimiser = torch.optim.Adam(network.parameters())
schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.01, total_steps=steps + 1)
for step in range(steps + 1):
    seen, truth = batch(256)
    loss, boxes = loss_and_boxes(seen, truth)
    optimiser.zero_grad()
    loss.backward()
    optimiser.step()
    schedule.step()
    if step % 100 == 0:
        iou = torsor.torch.overlap_paired(boxes, truth)[1].mean()
        print(f"step {step:3}: loss {loss.item():.3f}, mean IoU {iou:.3f}")
