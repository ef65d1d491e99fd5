"""Samples' arrays on their way to the engine."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._arrays import ALIGNMENT
from ._engine import Connection, Message, Peer
from ._memory import Mapping
from ._samples import Part
from ._session import checked

_LEAST_ROOM = 1 << 24  # pages that are never touched cost nothing


def mapped(reply: Message) -> Mapping:
    return Mapping(checked(reply)["files"][0], reply["size"])


def _is_reversed_bgr(image: NDArray[Any]) -> bool:
    """Reports whether an image is a view such as `bgr[..., ::-1]`, which NumPy would copy a byte at a time."""
    return image.dtype == np.uint8 and image.shape[2:] == (3,) and image.strides[2] == -1


def deposit(engine: Peer, connection: Connection, parts: Iterable[Part]) -> list[Message]:
    """Copies parts into the connection's memory, which packs and converts them, and returns where each lies."""
    places: list[Message] = []
    copies = []
    end = 0
    for role, name, dtype, values in parts:
        start = end + -end % ALIGNMENT
        sent_as = dtype
        if role == "image" and not isinstance(values, bytes) and _is_reversed_bgr(values):
            values, sent_as = values[..., ::-1], "bgr"
        if isinstance(values, bytes):
            end = start + len(values)
            places.append({"role": role, "name": name, "dtype": dtype, "start": start, "end": end})
        else:
            end = start + values.size * np.dtype(dtype).itemsize
            places.append(
                {"role": role, "name": name, "dtype": sent_as, "start": start, "end": end, "shape": values.shape}
            )
        copies.append((values, dtype, start, end))
    memory = connection.mappings.get("inbox")
    if memory is None or memory.size < end:
        memory = connection.mappings["inbox"] = mapped(connection.call(engine, {"reserve": max(2 * end, _LEAST_ROOM)}))
    for values, dtype, start, end in copies:
        if isinstance(values, bytes):
            memory.bytes[start:end] = values
        else:
            np.ndarray(values.shape, dtype, memory.bytes, start)[...] = values
    return places
