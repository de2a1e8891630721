"""Torsor's ops on PyTorch's tensors, with autograd, on PyTorch's current stream."""

from torsor.torch import lie, lietorch_backends
from torsor.torch._boxes import box3d_overlap, diou_loss, iou_loss, nms, overlap_paired

__all__ = [
    "box3d_overlap",
    "diou_loss",
    "iou_loss",
    "lie",
    "lietorch_backends",
    "nms",
    "overlap_paired",
]
