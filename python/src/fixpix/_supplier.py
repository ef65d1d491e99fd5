"""The thread that reads an object's items for the engine."""

from __future__ import annotations

import atexit
import os
import threading
import traceback
import weakref
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from ._engine import Connection, Engine, Message
from ._errors import EngineError, Error
from ._inbox import deposit
from ._objects import ObjectSource, is_bad_picture
from ._samples import Part
from ._tables import Row

_MOST_BYTES = 1 << 23  # of the samples in one request, but for its last
_GRACE = 2  # seconds that a fork or an exit waits for an item to be read

# By the id of the object, so that two loaders never read one at the same time.
_locks: weakref.WeakValueDictionary[int, Any] = weakref.WeakValueDictionary()
_forking = threading.local()
_exiting = threading.Event()


def lock_of(source: object) -> Any:
    return _locks.setdefault(id(source), threading.RLock())


class _Distant:
    """An engine, for a thread that must neither keep it nor look into its death."""

    def __init__(self, engine: Engine) -> None:
        self._engine = weakref.ref(engine)

    def alive(self) -> bool:
        return self._engine() is not None

    def death(self) -> EngineError:
        return EngineError("the engine has gone")


class Supplier:
    """Serves one engine's reads until that ends. It keeps neither the engine nor the loader alive."""

    def __init__(self, source: ObjectSource, engine: Engine, *, skips: bool) -> None:
        self._source, self._skips = source, skips
        self._lock = lock_of(source.table.items)
        self.raised: dict[int, BaseException] = {}  # by index
        arguments = (_Distant(engine), engine.connect())
        threading.Thread(target=self._serve, args=arguments, name="fixpix-source", daemon=True).start()

    def _serve(self, engine: _Distant, connection: Connection) -> None:
        try:
            with suppress(EngineError):  # the engine has gone, which the loader finds out for itself
                reply = connection.call(engine, {"supply": []})
                while "wanted" in reply and not _exiting.is_set():
                    for items, parts in self._requests(reply["wanted"]):
                        places = iter(deposit(engine, connection, (part for each in parts for part in each)))
                        for item, own in zip(items, parts):
                            item["parts"] = [next(places) for _ in own]
                        reply = connection.call(engine, {"supply": items})
        finally:
            connection.close()

    def _requests(self, indexes: list[int]) -> Iterator[tuple[list[Message], list[list[Part]]]]:
        items: list[Message] = []
        parts: list[list[Part]] = []
        size = 0
        for index, row in zip(indexes, self._rows(indexes)):
            item, arrays = self._item(index, row)
            items.append(item)
            parts.append(arrays)
            size += sum(len(part.values) if isinstance(part.values, bytes) else part.values.nbytes for part in arrays)
            if size > _MOST_BYTES:
                yield items, parts
                items, parts, size = [], [], 0
        if items:
            yield items, parts

    def _rows(self, indexes: list[int]) -> list[Row | None]:
        """Returns None for each row that has to be read alone, which also finds the one that spoilt a batch."""
        with self._lock, suppress(BaseException):
            if not _exiting.is_set() and (rows := self._source.table.rows(indexes)):
                return list(rows)
        return [None] * len(indexes)

    def _item(self, index: int, row: Row | None) -> tuple[Message, list[Part]]:
        item: Message = {"index": index}
        try:
            with self._lock:
                if _exiting.is_set():
                    raise Error("Python is exiting")
                if row is None:
                    row = self._source.table.row(index)
                item["name"] = self._source.name(row)
                pictures = self._source.pictures(row)
                try:
                    fields, parts = self._source.sample(row, pictures)
                except (ValueError, TypeError) as refusal:
                    self.raised.pop(index, None)
                    return {**item, "bad": str(refusal)}, []
                # An object may fill the same array for each item.
                return {**item, **fields}, [_settled(part) for part in parts]
        except BaseException as error:
            bad = is_bad_picture(error)
            if not (bad and self._skips):
                self.raised[index] = error
            return {
                **item,
                "bad" if bad else "raised": traceback.format_exception_only(type(error), error)[-1].strip(),
            }, []

    def exception(self, fault: Message, error: Error) -> BaseException:
        """Returns what to raise for a fault that the engine sent, and made this error of."""
        cause = self.raised.get(fault.get("raised", -1))
        if cause is None:
            return error
        self.raised = {}  # the next loop reads them again
        if fault["kind"] != "raised" or isinstance(cause, StopIteration):  # which would pass for the loop's end
            error.__cause__ = cause
            return error
        if hasattr(cause, "add_note"):
            cause.add_note(f"fixpix was reading item {fault['raised']} of its source")
        return cause


def _settled(part: Part) -> Part:
    if isinstance(part.values, bytes) or not part.values.flags.writeable:
        return part
    return part._replace(values=part.values.copy())


def _hold_all() -> list[Any]:
    """Waits a little until no object is being read, and returns the locks that keep it so."""
    return [lock for lock in list(_locks.values()) if lock.acquire(timeout=_GRACE)]


def _before_fork() -> None:
    _forking.held = _hold_all()  # or the child's object could be halfway through an item, with its own locks held


def _after_fork() -> None:
    for lock in _forking.__dict__.pop("held", ()):
        lock.release()


def _before_exit() -> None:
    _exiting.set()  # Python ends a thread in a way that aborts the process if C++ is on its stack
    for lock in _hold_all():
        lock.release()


os.register_at_fork(before=_before_fork, after_in_parent=_after_fork, after_in_child=_locks.clear)
atexit.register(_before_exit)
