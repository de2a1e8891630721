"""Torsor's ops on PyTorch's tensors. They work under autocast, torch.compile and torch.func."""

from torsor.torch import lie, lietorch_backends
from torsor.torch._forms import convert, from_convention, to_convention, transform
from torsor.torch._losses import diou_loss, giou_loss, iou_loss
from torsor.torch._overlap import box3d_overlap, overlap_paired, signed_distance
from torsor.torch._search import batched_nms, nms, points_in_boxes

__all__ = [
    "batched_nms",
    "box3d_overlap",
    "convert",
    "diou_loss",
    "from_convention",
    "giou_loss",
    "iou_loss",
    "lie",
    "lietorch_backends",
    "nms",
    "overlap_paired",
    "points_in_boxes",
    "signed_distance",
    "to_convention",
    "transform",
]
