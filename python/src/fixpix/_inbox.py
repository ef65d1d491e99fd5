"""Samples' arrays on their way to the engine."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from ._arrays import ALIGNMENT
from ._engine import Connection, Message, Peer
from ._memory import Mapping
from ._samples import Part
from ._session import checked

_LEAST_ROOM = 1 << 24  # pages that are never touched cost nothing


def mapped(reply: Message) -> Mapping:
    return Mapping(checked(reply)["files"][0], reply["size"])


def deposit(engine: Peer, connection: Connection, parts: Iterable[Part]) -> list[Message]:
    """Copies arrays into the connection's memory, which packs and converts them, and returns where each lies."""
    places: list[Message] = []
    copies = []
    end = 0
    for role, name, dtype, values in parts:
        stored = np.dtype(np.uint8 if dtype in ("file", "path") else dtype)
        start = end + -end % ALIGNMENT
        end = start + values.size * stored.itemsize
        places.append({"role": role, "name": name, "dtype": dtype, "shape": values.shape, "start": start, "end": end})
        copies.append((values, stored, start))
    memory = connection.mappings.get("inbox")
    if memory is None or memory.size < end:
        memory = connection.mappings["inbox"] = mapped(connection.call(engine, {"reserve": max(2 * end, _LEAST_ROOM)}))
    block = np.asarray(memory)
    for values, stored, start in copies:
        np.ndarray(values.shape, stored, block, start)[...] = values
    return places
