"""Batches as PyTorch tensors. Images are not copied."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import distributed
from torch.utils.data import IterableDataset, get_worker_info

from ._arrays import Batch, as_tensor, is_text
from ._errors import ConfigError
from ._loader import Loader
from ._log import log
from ._padding import labelled_pixels, repeat_real_rows
from ._passes import whole_pass

__all__ = ["Dataset"]

_IGNORED = -100  # the default `ignore_index` of PyTorch's losses


class Dataset(IterableDataset[dict[str, Any]]):
    """A loader's batches, an epoch in each loop. After a loop that was left early, the next gives that epoch, whole.

    Loop over it directly, or through `DataLoader(dataset, batch_size=None)`. Labels and masks are int64, with -100
    wherever there is no class, as `cross_entropy` takes them. Rows that are not valid repeat the valid ones' images.
    Text is a list of str.
    """

    def __init__(self, loader: Loader) -> None:
        self._loader = loader
        # Only a warning, since one rank may evaluate alone, and ranks that split a model want the same rows.
        if not loader._sharded and _world_size() > 1:
            log.warning("fixpix: every rank reads all samples: give the loader shard=(rank, world_size), or (0, 1)")

    def __repr__(self) -> str:
        return f"<fixpix.torch.Dataset of {self._loader._source}>"

    def __iter__(self) -> Iterator[dict[str, Any]]:
        if get_worker_info() is not None:
            # Each worker would give every batch, and its progress would be lost with it at the epoch's end.
            raise ConfigError("give the DataLoader num_workers=0: fixpix has its own workers, on all cores by default")
        return map(self._tensors, whole_pass(self._loader))

    def __len__(self) -> int:
        return len(self._loader)

    def state_dict(self) -> dict[str, Any]:
        """Returns the position after the last batch that was handed over."""
        return self._loader.state_dict()

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        """Has the next loop take the rest of a saved position's epoch."""
        self._loader.load_state_dict(state)

    def _tensors(self, batch: Batch) -> dict[str, Any]:
        repeat_real_rows(self._loader, batch)
        batch = {**batch, **_class_ids(self._loader, batch)}
        return {name: self._converted(name, array) for name, array in batch.items()}

    def _converted(self, name: str, array: NDArray[Any]) -> Any:
        if is_text(array):
            return np.char.decode(array, "utf-8", "surrogateescape").tolist()  # a file's name may be any bytes
        return as_tensor(torch, array, bfloat16=name in self._loader._layout.bfloat16)


def _world_size() -> int:
    return distributed.get_world_size() if distributed.is_available() and distributed.is_initialized() else 1


def _class_ids(loader: Loader, batch: Batch) -> Batch:
    """Returns the arrays that hold classes, as PyTorch's losses take them."""
    labels = batch.keys() & {"label", "partner_label", *loader._layout.each("box_labels")}
    ids = {name: batch[name].astype(np.int64) for name in labels}
    for array in ids.values():
        array[array < 0] = _IGNORED
        array[~batch["valid"]] = _IGNORED
    for name in loader._layout.each("mask"):
        ids[name] = batch[name].astype(np.int64)
        ids[name][~labelled_pixels(loader, batch, name)] = _IGNORED
    return ids
