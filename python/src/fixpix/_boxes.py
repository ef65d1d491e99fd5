"""What the numbers in a column of boxes say of their format."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from ._engine import Message
from ._errors import ConfigError

_MOST_NORMALIZED = 2  # a box that runs from 0 to 1 may overhang its image
_ENOUGH = 12  # different boxes, to tell corners from sizes


def describe(column: str, boxes: NDArray[np.float64], needs: Message) -> Message:
    """Returns what the engine is told of some boxes, [n,4]. It refuses those that it might misread."""
    large = (boxes >= _MOST_NORMALIZED).any(axis=1)
    fractional = int((~large & (boxes % 1).any(axis=1)).sum())
    if fractional > large.sum() > 0 and not needs["boxes_normalized"]:
        raise ConfigError(
            f"{fractional} boxes in {column} run from 0 to 1, but not {boxes[large][0].tolist()}: "
            "mend it, or set the recipe's targets.boxes.input_normalized to clip it"
        )
    normalized = bool(needs["boxes_normalized"] or fractional and not large.any())
    if needs["box_format"] or not column.endswith("bbox"):
        return {"boxes_normalized": normalized}
    if normalized or _look_like_corners(boxes):
        doubt = "runs from 0 to 1" if normalized else "looks like corners"
        raise ConfigError(f"{column} {doubt}, so its format is in doubt: set the recipe's targets.boxes.input_format")
    return {"box_format": "xywh"}  # as in COCO


def _look_like_corners(boxes: NDArray[np.float64]) -> bool:
    inverted = (boxes[:, 2:] < boxes[:, :2]).any(axis=1).sum()
    return bool(len(np.unique(boxes, axis=0)) >= _ENOUGH and inverted <= len(boxes) // 20)
