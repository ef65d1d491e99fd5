"""The arrays of a batch, and where they lie in its memory."""

from __future__ import annotations

import importlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Batch = dict[str, NDArray[Any]]
Bytes = NDArray[np.uint8]

ALIGNMENT = 64  # what XLA needs to adopt an array without a copy


@dataclass(frozen=True)
class ArraySpec:
    """The shape and the type that an array always has."""

    shape: tuple[int, ...]
    dtype: np.dtype[Any]


class Layout:
    """Cuts a block of bytes into named arrays, as the engine's reply to an opening describes them."""

    def __init__(self, opened: Mapping[str, Any], *, batched: bool) -> None:
        arrays = opened["arrays"]
        first = 0 if batched else 1
        self._arrays = [
            (a["name"], ArraySpec(*numpy_form(a["dtype"], a["shape"][first:])), a["offset"]) for a in arrays
        ]
        self.bfloat16 = {a["name"] for a in arrays if a["dtype"] == "bfloat16"}  # whatever type NumPy has for it
        self.branches: list[str] = opened.get("branches", [])
        self.has_names: bool = opened.get("names", False)
        self._lost = self.each("boxes_lost")

    def spec(self) -> dict[str, ArraySpec]:
        return {name: spec for name, spec, _ in self._arrays}

    def views(self, block: Bytes) -> Batch:
        return {name: np.ndarray(spec.shape, spec.dtype, block, offset) for name, spec, offset in self._arrays}

    def each(self, *targets: str) -> list[str]:
        """Returns the arrays that hold some targets: for "mask", the array `mask`, or else every branch's."""
        prefixes = [f"{branch}_" for branch in self.branches] or [""]
        wanted = {prefix + target for prefix in prefixes for target in targets}
        return [name for name, _, _ in self._arrays if name in wanted]

    def boxes_lost(self, batch: Batch) -> int:
        return sum(int(batch[name].sum()) for name in self._lost)


def is_text(array: ArraySpec | NDArray[Any]) -> bool:
    return array.dtype.kind == "S"


def aligned_copy(block: Bytes) -> Bytes:
    """Returns a copy in this process's own memory."""
    room = np.empty(block.size + ALIGNMENT, np.uint8)
    start = -room.__array_interface__["data"][0] % ALIGNMENT
    copy = room[start : start + block.size]
    copy[:] = block
    return copy


def as_tensor(torch: Any, array: NDArray[Any], *, bfloat16: bool) -> Any:
    """Returns PyTorch's view of an array, whatever type NumPy has for bfloat16."""
    return torch.from_numpy(array.view(np.int16)).view(torch.bfloat16) if bfloat16 else torch.from_numpy(array)


def numpy_form(dtype: str, shape: list[int]) -> tuple[tuple[int, ...], np.dtype[Any]]:
    """Returns NumPy's shape and type for the engine's."""
    if dtype == "text":  # the last axis is the bytes of one text
        return tuple(shape[:-1]), np.dtype(f"S{shape[-1]}")
    return tuple(shape), _dtype(dtype)


def _dtype(name: str) -> np.dtype[Any]:
    if name != "bfloat16":
        return np.dtype(name)
    try:
        bfloat16: type[np.generic] = importlib.import_module("ml_dtypes").bfloat16
    except ImportError:
        return np.dtype(np.uint16)  # the bits, as in the files of `fixpix run`
    return np.dtype(bfloat16)
