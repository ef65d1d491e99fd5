"""The arrays of a batch, and where they lie in its memory."""

from __future__ import annotations

import importlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Batch = dict[str, NDArray[Any]]
Bytes = NDArray[np.uint8]

ALIGNMENT = 64  # what XLA needs to adopt an array without a copy


@dataclass(frozen=True)
class ArraySpec:
    """The shape and the type that an array always has.

    If it follows a `bucket` step, `shapes` lists each bucket's shape, and `shape` has None where those differ.
    """

    shape: tuple[Any, ...]
    dtype: np.dtype[Any]
    shapes: tuple[tuple[int, ...], ...] = ()

    def __repr__(self) -> str:
        listed = f", shapes={self.shapes}" if self.shapes else ""
        return f"ArraySpec(shape={self.shape}, dtype={self.dtype!r}{listed})"


def _either(specs: Sequence[ArraySpec]) -> ArraySpec:
    """Returns the spec of an array that has any of these."""
    shapes = tuple(spec.shape for spec in specs)
    if len(set(shapes)) == 1:
        return specs[0]
    shared = tuple(lengths[0] if len(set(lengths)) == 1 else None for lengths in zip(*shapes))
    return ArraySpec(shared, specs[0].dtype, shapes)


class Layout:
    """Cuts a block of bytes into named arrays, as the engine's reply to an opening describes them."""

    def __init__(self, opened: Mapping[str, Any], *, batched: bool) -> None:
        arrays = opened["arrays"]
        first = 0 if batched else 1
        self._offsets = {a["name"]: a["offset"] for a in arrays}
        self._buckets = [
            {a["name"]: ArraySpec(*numpy_form(a["dtype"], shape[first:])) for a, shape in zip(arrays, shapes)}
            for shapes in zip(*(a.get("shapes", [a["shape"]]) for a in arrays))
        ]
        self.bfloat16 = {a["name"] for a in arrays if a["dtype"] == "bfloat16"}  # whatever type NumPy has for it
        self.branches: list[str] = opened.get("branches", [])
        self.has_names: bool = opened.get("names", False)
        self._lost = self.each("boxes_lost")

    def spec(self) -> dict[str, ArraySpec]:
        return {name: _either([bucket[name] for bucket in self._buckets]) for name in self._offsets}

    def specs(self) -> list[dict[str, ArraySpec]]:
        return [dict(bucket) for bucket in self._buckets]

    def views(self, block: Bytes, reply: Mapping[str, Any]) -> Batch:
        """Returns the arrays in a block, whose bucket the reply names."""
        specs = self._buckets[reply.get("bucket", 0)]
        return {name: np.ndarray(s.shape, s.dtype, block, self._offsets[name]) for name, s in specs.items()}

    def each(self, *targets: str) -> list[str]:
        """Returns the arrays that hold some targets: for "mask", the array `mask`, or else every branch's."""
        prefixes = [f"{branch}_" for branch in self.branches] or [""]
        wanted = {prefix + target for prefix in prefixes for target in targets}
        return [name for name in self._offsets if name in wanted]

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
