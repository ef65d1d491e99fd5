"""What the adapters do so that a row without a sample changes no training step.

A loader's padding has a black image, the label -1 and a mask of fill. Batch normalisation would count the image,
whatever its weight in the loss, and losses crash or give NaN on the ids.
"""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import NDArray

from ._arrays import Batch
from ._loader import Loader
from ._log import log

# These say what a row is, so a stand-in keeps its own.
_BOOKKEEPING = frozenset({"valid", "index", "view", "epoch", "partner_index"})
_BOX_BOOKKEEPING = ("box_valid", "box_mask_valid", "boxes_lost")

_USUAL_VOID = 255  # and the default of a mask's fill


def repeat_real_rows(loader: Loader, batch: Batch) -> None:
    """Overwrites the rows that are not valid with the valid ones, in turn."""
    valid = batch["valid"]
    if valid.all() or not valid.any():
        return
    spare = np.flatnonzero(~valid)
    real = np.resize(np.flatnonzero(valid), len(spare))
    kept = {*_BOOKKEEPING, *loader._layout.each(*_BOX_BOOKKEEPING), *["name"] * loader._layout.has_names}
    for name in batch.keys() - kept:
        batch[name][spare] = batch[name][real]


def labelled_pixels(loader: Loader, batch: Batch, name: str) -> NDArray[np.bool_]:
    """Returns which of a mask's pixels have a class: those of valid rows that are not void.

    The void id is the recipe's fill. A fill from 0 to 254 is a class, and leaves 255 void in a mask of bytes.
    """
    mask, fill = batch[name], loader._mask_fill
    if fill is None:
        labelled = mask != _USUAL_VOID
    elif not 0 <= fill < _USUAL_VOID:
        labelled = mask != fill
    else:
        labelled = (mask != _USUAL_VOID) | (mask.dtype != np.uint8)
    labelled[~batch["valid"]] = False
    return np.asarray(labelled)


def _only_classifies(loader: Loader) -> bool:
    crops = sum(math.prod(loader.spec[name].shape[1:-2]) for name in loader._layout.each("transform"))
    return crops == 1 and "view" not in loader.spec and not loader._layout.each("mask", "boxes")


class WeightedRows:
    """Readies batches for losses that take a weight for each row, and so need a real class even where it is 0.

    If the label is what is learnt, a sample that lacks one, where others have one, stops being valid. Unless `target`
    says, it is taken to be so for a recipe without masks, boxes, views or several crops.
    """

    def __init__(self, loader: Loader, target: str | None = None) -> None:
        self._loader = loader
        self._label_is_target = target == "label" if target else _only_classifies(loader)
        self._has_labels = bool(loader._class_count)
        self._has_logged = False

    def ready(self, batch: Batch) -> Batch:
        """Changes a batch in place, and returns it."""
        valid, label = batch["valid"], batch["label"]
        self._has_labels = self._has_labels or bool((label >= 0).any())
        if self._has_labels and self._label_is_target:
            self._leave_out_unlabelled(batch)
        repeat_real_rows(self._loader, batch)
        if not valid.any():
            label[:] = 0
            for name in self._loader._layout.each("mask"):
                batch[name][:] = 0
        if self._has_labels and "partner_label" in batch:
            if self._label_is_target:
                batch["partner_weight"][batch["partner_label"] < 0] = 0
            np.maximum(batch["partner_label"], 0, out=batch["partner_label"])
        return batch

    def _leave_out_unlabelled(self, batch: Batch) -> None:
        unlabelled = batch["valid"] & (batch["label"] < 0)
        if unlabelled.any() and not self._has_logged:
            self._has_logged = True
            index = batch["index"][unlabelled][0]
            log.warning(
                "fixpix: sample %d has no label, though others have: such rows are left out as not valid", index
            )
        batch["valid"][unlabelled] = False
