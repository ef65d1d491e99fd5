"""Batches as a `tf.data.Dataset` whose shapes and length are known, and as Keras takes them."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from ._arrays import ArraySpec, Batch
from ._errors import ConfigError
from ._examples import Examples, Inputs
from ._loader import Loader
from ._padding import WeightedRows
from ._passes import pass_length, whole_pass

__all__ = ["dataset", "for_evaluate", "for_fit", "predict"]


def dataset(loader: Loader) -> tf.data.Dataset:
    """Returns a loader's batches, an epoch in each pass. After a pass that was left early, the next gives that epoch.

    Rows that are not valid repeat the valid ones, so a loss is finite on them: give them the weight 0. The cardinality
    is what a pass would get now, so restore a saved position first. Text is `tf.string`.
    """
    return _dataset(loader, WeightedRows(loader).ready, _tensor_specs(loader.spec))


def for_fit(
    loader: Loader, *, x: str | Sequence[str] | None = None, y: str | None = None, one_hot: int | None = None
) -> tf.data.Dataset:
    """Returns `(x, y, sample_weight)` of the loader's shapes, on which a stock loss is its mean over the real samples.

    `x` names the model's input, or a tuple of them: by default the image. A recipe with several branches needs it.

    `y` names the array to learn: by default the mask if there is one, or else the label. Padding, skipped samples,
    missing labels and void pixels have the weight 0. `one_hot` is a number of classes, and makes the label a row of
    probabilities. A recipe that mixes samples always gives those.
    """
    examples = Examples(loader, x, y, one_hot)
    return _dataset(loader, examples.padded, _tensor_specs(examples.spec)).map(examples.triple)


def for_evaluate(
    loader: Loader, *, x: str | Sequence[str] | None = None, y: str | None = None, one_hot: int | None = None
) -> tf.data.Dataset:
    """Is `for_fit` without the rows of weight 0, so that metrics count each sample once. The last batch is short."""
    examples = Examples(loader, x, y, one_hot)
    specs = {name: tf.TensorSpec((None, *array.shape[1:]), array.dtype) for name, array in examples.spec.items()}
    return _dataset(loader, examples.cut, specs).map(examples.triple)


def predict(model: Any, loader: Loader, *, x: str | Sequence[str] | None = None) -> tuple[Any, NDArray[np.int64]]:
    """Returns a Keras model's outputs for the valid rows of one pass, and those rows' `index`.

    The model is given whole batches, padding and all. `x` is as in `for_fit`.
    """
    if not pass_length(loader):
        raise ConfigError("predict needs a loader that has batches left, and an end")
    inputs, rows = Inputs(loader, x), []
    for batch in whole_pass(loader):
        results = model.predict_on_batch(inputs.gather(batch.__getitem__)), batch["index"]
        rows.append(tf.nest.map_structure(lambda array, valid=batch["valid"]: array[valid], results))
    return tf.nest.map_structure(_joined, *rows)


def _joined(*parts: NDArray[Any]) -> NDArray[Any]:
    if len({part.shape[1:] for part in parts}) > 1:
        raise ConfigError("the model's outputs have a shape for each bucket: call predict_on_batch on each batch")
    return np.concatenate(parts)


def _tensor_specs(arrays: Mapping[str, ArraySpec]) -> dict[str, tf.TensorSpec]:
    return {name: tf.TensorSpec(array.shape, array.dtype) for name, array in arrays.items()}


def _dataset(loader: Loader, convert: Callable[[Batch], Batch], specs: Mapping[str, tf.TensorSpec]) -> tf.data.Dataset:
    feed = _Feed(loader)

    def arrays(ticket: int) -> list[NDArray[Any]]:
        batch = convert(feed.take(ticket))
        return [batch[name] for name in specs]

    def element(ticket: tf.Tensor) -> dict[str, tf.Tensor]:
        # Unlike Dataset.from_generator, this adopts an aligned array without a copy.
        tensors = tf.numpy_function(arrays, [ticket], [spec.dtype for spec in specs.values()])
        return {name: tf.ensure_shape(tensors[i], spec.shape) for i, (name, spec) in enumerate(specs.items())}

    def one_pass(_: tf.Tensor) -> tf.data.Dataset:
        ticket = tf.ensure_shape(tf.numpy_function(feed.begin, [], tf.int64), [])
        return tf.data.Dataset.from_tensors(ticket).repeat(feed.length).map(element)

    # The engine works ahead already. Either of these would move the loader's state past what has been used.
    options = tf.data.Options()
    options.experimental_optimization.inject_prefetch = False
    options.experimental_optimization.map_parallelization = False
    cardinality = tf.data.INFINITE_CARDINALITY if feed.length is None else feed.length
    counted = tf.data.experimental.assert_cardinality(cardinality)
    return tf.data.Dataset.range(1).flat_map(one_pass).apply(counted).with_options(options)


class _Feed:
    """Serves the latest pass alone, since an abandoned iterator's threads may still be reading ahead."""

    def __init__(self, loader: Loader) -> None:
        self.length = pass_length(loader)
        self._loader = loader
        self._lock = threading.Lock()
        self._ticket = 0
        self._batches: Iterator[Batch] = iter(())

    def begin(self) -> int:
        with self._lock:
            self._ticket += 1
            self._batches = whole_pass(self._loader)
            if (length := pass_length(self._loader)) != self.length:
                raise ConfigError(
                    f"this data set has {self.length} batches in a pass, but its loader now has {length}: "
                    "make the data set again"
                )
            return self._ticket

    def take(self, ticket: int) -> Batch:
        with self._lock:
            batch = next(self._batches, None) if ticket == self._ticket else None
        if batch is None:
            raise ConfigError("a loader serves one pass at a time, and another has begun")
        return batch
