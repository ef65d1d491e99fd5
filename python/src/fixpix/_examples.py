"""A batch as Keras takes it: inputs, targets and weights."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._arrays import ArraySpec, Batch
from ._errors import ConfigError, SampleError
from ._loader import Loader
from ._padding import WeightedRows, labelled_pixels


class Inputs:
    """The arrays that a model takes: one, or a tuple of several."""

    def __init__(self, loader: Loader, x: str | Sequence[str] | None) -> None:
        if x is None:
            images = loader._layout.branches or ["image"]
            if len(images) > 1:
                raise ConfigError(f"the recipe has branches: give x, one of {', '.join(images)} or a tuple of them")
            x = images[0]
        self._is_one = isinstance(x, str)
        self.names = [x] if isinstance(x, str) else list(x)
        if not self.names or not loader.spec.keys() >= set(self.names):
            raise ConfigError(f"x cannot be {x!r}: a batch has {', '.join(loader.spec)}")

    def gather(self, array_of: Callable[[str], Any]) -> Any:
        return array_of(self.names[0]) if self._is_one else tuple(map(array_of, self.names))


class Examples:
    """Makes `y`, `weight`, and `x/NAME` for each input, of batches. A weight goes with each value of a loss."""

    def __init__(self, loader: Loader, x: str | Sequence[str] | None, y: str | None, one_hot: int | None) -> None:
        self._loader = loader
        self._inputs = Inputs(loader, x)
        self._y = y or _usual_target(loader, self._inputs.names)
        self._is_mask = self._y in loader._layout.each("mask")
        if self._y not in loader.spec:
            raise ConfigError(f"y cannot be {y!r}: a batch has {', '.join(loader.spec)}")
        if one_hot is not None and (self._y != "label" or isinstance(one_hot, bool) or one_hot < 1):
            raise ConfigError(f"one_hot cannot be {one_hot}: it is the number of classes, where y is the label")
        if one_hot is None and self._y == "label" and "partner_label" in loader.spec:
            one_hot = loader._class_count
            if not one_hot:
                raise ConfigError(
                    "the recipe mixes labels, and the source names no classes: give their number as one_hot"
                )
        self._classes = one_hot
        self._mixes_multi_hot = self._y == "multi_hot" and "partner_multi_hot" in loader.spec
        self._rows = WeightedRows(loader, self._y)

        target = loader.spec[self._y]
        losses = target.shape[: max(len(target.shape) - 1, 1)]  # a loss reduces the last axis
        if self._is_mask:
            target, losses = ArraySpec(target.shape, np.dtype(np.int32)), target.shape
        elif one_hot:
            target = ArraySpec((*target.shape, one_hot), np.dtype(np.float32))
        elif self._mixes_multi_hot:
            target = ArraySpec(target.shape, np.dtype(np.float32))
        inputs = {f"x/{name}": loader.spec[name] for name in self._inputs.names}
        self.spec = {**inputs, "y": target, "weight": ArraySpec(losses, np.dtype(np.float32))}

    def padded(self, batch: Batch) -> Batch:
        """Keeps every row. Keras divides by the number of weights and not by their sum, so they have a mean of 1."""
        examples = self._weighed(batch)
        weight = examples["weight"]
        weight *= weight.size / max(int(np.count_nonzero(weight)), 1)
        return examples

    def cut(self, batch: Batch) -> Batch:
        """Keeps only the rows that count, since Keras's plain metrics take no weights."""
        examples, valid = self._weighed(batch), batch["valid"]
        return examples if valid.all() else {name: array[valid] for name, array in examples.items()}

    def triple(self, examples: Mapping[str, Any]) -> tuple[Any, Any, Any]:
        """Returns `(x, y, sample_weight)`."""
        return self._inputs.gather(lambda name: examples[f"x/{name}"]), examples["y"], examples["weight"]

    def _weighed(self, batch: Batch) -> Batch:
        """Gives the weight 1 to what counts."""
        self._rows.ready(batch)
        y = batch[self._y]
        shape = y.shape[: len(self.spec["weight"].shape)]
        counts = np.broadcast_to(batch["valid"].reshape(-1, *[1] * (len(shape) - 1)), shape)
        if self._is_mask:
            counts = labelled_pixels(self._loader, batch, self._y)
            y = np.multiply(y, counts, dtype=np.int32)
        elif self._y == "label" and y.min() < 0:
            raise ConfigError("the samples have no labels: give y, the name of the array to learn")
        elif self._classes:
            y = _class_shares(batch, self._classes)
        elif self._mixes_multi_hot:
            theirs = batch["partner_multi_hot"].astype(np.float32) - y[:, None]
            y = (y + np.einsum("np,np...->n...", batch["partner_weight"], theirs)).astype(np.float32)
        inputs = {f"x/{name}": batch[name] for name in self._inputs.names}
        return {**inputs, "y": y, "weight": counts.astype(np.float32)}


def _usual_target(loader: Loader, inputs: list[str]) -> str:
    """Returns the inputs' mask if there are masks, or else the label."""
    masks = loader._layout.each("mask")
    own = [mask for mask in masks if mask == "mask" or mask.removesuffix("_mask") in inputs]
    if masks and len(own) != 1:
        raise ConfigError(f"give y, the name of the array to learn, such as {' or '.join(masks)}")
    return own[0] if masks else "label"


def _class_shares(batch: Batch, classes: int) -> NDArray[np.float32]:
    """Returns each class's share of each row."""
    labels: NDArray[Any] = batch["label"][:, None]
    weights: NDArray[Any] = np.ones(labels.shape, np.float32)
    if "partner_label" in batch:
        theirs = batch["partner_weight"]
        labels = np.hstack([labels, batch["partner_label"]])
        weights = np.hstack([1 - theirs.sum(axis=1, keepdims=True), theirs])
    if labels.max() >= classes:
        index = int(batch["index"][np.argmax(labels.max(axis=1) * batch["valid"])])
        raise SampleError(f"sample {index}: label {labels.max()} is past the last of {classes} classes", index)
    shares = np.zeros((len(labels), classes), np.float32)
    np.add.at(shares, (np.arange(len(labels))[:, None], labels), weights)
    return shares
