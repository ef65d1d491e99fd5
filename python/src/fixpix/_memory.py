"""Shared memory as NumPy arrays.

The finalizers here may run on any thread, inside any lock, or in a forked child, so they take no lock.
"""

from __future__ import annotations

import ctypes
import functools
import mmap
import os
import weakref
from contextlib import suppress
from typing import Any

import numpy as np

from ._arrays import Bytes, aligned_copy
from ._descriptors import Descriptor, File, above_streams
from ._errors import EngineError

# Before Python 3.13, the mmap module keeps a descriptor open for each mapping.
_libc = ctypes.CDLL(None, use_errno=True)
_libc.mmap.argtypes = [ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int, ctypes.c_int, ctypes.c_int, ctypes.c_long]
_libc.mmap.restype = ctypes.c_void_p
_libc.munmap.argtypes = [ctypes.c_void_p, ctypes.c_size_t]
_MAP_FAILED = ctypes.c_void_p(-1).value
_MAP_FIXED = 0x10

# Each batch in shared memory takes a mapping and a descriptor. While this process keeps this many, further ones are
# copied out.
_MOST_LENT = 128
_MOST_UNSENT = 2

_leases: dict[int, weakref.ref[_Lease]] = {}  # by id


class Mapping:
    """A file's memory, which stays mapped for as long as an array refers to it."""

    _address: int | None = None
    _unmap = _libc.munmap  # a module's globals may be gone before its objects

    def __init__(self, file: Descriptor, size: int) -> None:
        self.size = size
        self._address = self._map(file, mmap.MAP_SHARED)
        self.__array_interface__ = {"version": 3, "shape": (size,), "typestr": "|u1", "data": (self._address, False)}

    @functools.cached_property
    def bytes(self) -> memoryview:
        """The memory, which is good only for as long as this is."""
        return memoryview((ctypes.c_char * self.size).from_address(self._address or 0)).cast("B")

    def make_private(self, file: Descriptor) -> None:
        """Keeps later writes to this process. The address and the bytes stay, and nothing is copied."""
        self._map(file, mmap.MAP_PRIVATE | _MAP_FIXED)

    def _map(self, file: Descriptor, flags: int) -> int:
        address: int = _libc.mmap(self._address, self.size, mmap.PROT_READ | mmap.PROT_WRITE, flags, file.number, 0)
        if address == _MAP_FAILED:
            raise EngineError(f"cannot map {self.size} bytes of shared memory: {os.strerror(ctypes.get_errno())}")
        return address

    def __del__(self) -> None:
        if self._address is not None:
            self._unmap(self._address, self.size)


class _Forks:
    """Gives each side of a fork its own batches, and tells whether this process may have forked since some moment."""

    def __init__(self) -> None:
        self._era = object()
        self._under_way: list[None] = []
        os.register_at_fork(before=self._begin, after_in_parent=self._end, after_in_child=self._end_in_child)

    def _begin(self) -> None:
        self._under_way.append(None)

    def _end(self) -> None:
        for reference in _leases.copy().values():
            if lease := reference():
                lease.make_private()
        self._era = object()
        del self._under_way[-1:]

    def _end_in_child(self) -> None:
        self._end()
        self._under_way.clear()  # those of other threads, which the child lacks

    def now(self) -> object:
        return self._era

    def since(self, moment: object) -> bool:
        return bool(self._under_way) or moment is not self._era


_forks = _Forks()


class Lender:
    """Hands each buffer back to the engine once its last view has been collected."""

    def __init__(self) -> None:
        # Keeping the end that the engine reads open too means that a write never raises SIGPIPE.
        ends = [above_streams(end) for end in os.pipe()]
        self.engine_end, self._end = File(ends[0], "r"), File(ends[1], "w")
        os.set_blocking(ends[1], False)
        # The engine then polls it. A blocking read would have Go's monitor thread wake fifty times a batch.
        os.set_blocking(ends[0], False)
        self._pid = os.getpid()
        self._unsent: list[int] = []
        self._most_unsent = 0

    def unsent(self) -> list[int]:
        """Returns the buffers to hand back with a request. From the first call on, a few wait for that."""
        self._most_unsent, buffers = _MOST_UNSENT, []
        try:
            while self._unsent:
                buffers.append(self._unsent.pop(0))
        except IndexError:  # another thread took the last
            pass
        return buffers

    def lend(self, buffer: int, mapping: Mapping, file: Descriptor, used: int) -> Bytes:
        block = np.asarray(_Lease(self, buffer, mapping, file))
        return block if len(_leases) <= _MOST_LENT else aligned_copy(block[:used])

    def give_back(self, buffer: int, *, reusable: bool) -> None:
        if reusable and len(self._unsent) < self._most_unsent:
            self._unsent.append(buffer)
        elif os.getpid() == self._pid and not self._end.closed:
            self._end.write((buffer if reusable else -buffer).to_bytes(8, "little", signed=True))

    def close(self) -> None:
        self._end.close()
        self.engine_end.close()


class _Lease:
    """The base of every view of a batch."""

    __slots__ = ("__array_interface__", "__weakref__", "_buffer", "_files", "_lender", "_mapping", "_since")

    def __init__(self, lender: Lender, buffer: int, mapping: Mapping, file: Descriptor) -> None:
        self._buffer, self._mapping, self._since = buffer, mapping, _forks.now()
        self.__array_interface__: dict[str, Any] = mapping.__array_interface__
        self._lender = weakref.ref(lender)
        self._files = [file]  # until it is private
        _leases[id(self)] = weakref.ref(self)

    def make_private(self) -> None:
        """Does so once: a second time would lose what has been written since the first."""
        with suppress(IndexError):
            self._mapping.make_private(self._files.pop())

    def __del__(self, forks: _Forks = _forks, leases: dict[int, Any] = _leases) -> None:
        leases.pop(id(self), None)
        lender = self._lender() if hasattr(self, "_lender") else None
        if lender is not None:
            # A child forked meanwhile has the batch too, and nobody can tell for how long.
            lender.give_back(self._buffer, reusable=not forks.since(self._since))
