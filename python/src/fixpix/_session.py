"""What loaders, pipelines and processors share: an engine that is started whenever this process has none."""

from __future__ import annotations

import copy
import os
import threading
import weakref
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

from ._arrays import Bytes
from ._engine import Connection, Engine, Message
from ._errors import ConfigError, EngineError, Error, from_fault
from ._memory import Mapping

if TYPE_CHECKING:
    from typing_extensions import Self

T = TypeVar("T")

_sessions: weakref.WeakSet[Session] = weakref.WeakSet()


class Session:
    """Opens the same thing in every engine that it starts: after a fork, an unpickling or a crash."""

    def __init__(self, opening: Message) -> None:
        self._opening = opening
        self._directory = _working_directory()  # relative paths keep their meaning
        self._recipe: str | None = None  # the fingerprint that the first engine gave
        self.__setstate__({})

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_engine": None, "_starting": None, "turn": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        self._closed = False
        self._engine: Engine | None = None
        self._starting = threading.RLock()
        self.turn = threading.RLock()  # for the owner; like the other, it is free in a forked child
        _sessions.add(self)

    def open(self) -> Message:
        """Starts an engine, and returns its description of what it opened."""
        engine = Engine(self._directory if self._directory and os.path.isdir(self._directory) else None)
        try:
            connection = engine.connect()
            opened = self.checked(self._open_in(engine, connection))
            if self._recipe not in (None, opened.get("recipe")):
                raise ConfigError("the recipe has changed since it was first read")
        except BaseException:
            engine.kill()
            raise
        engine.idle.append(connection)
        self._recipe, self._engine = opened.get("recipe"), engine
        return opened

    def _open_in(self, engine: Engine, connection: Connection) -> Message:
        return connection.call(engine, self._opening)

    def checked(self, reply: Message) -> Message:
        return checked(reply)

    def _running(self) -> Engine:
        engine = self._engine
        if engine is not None and engine.pid != os.getpid():  # forked behind Python's back
            self._forked()
        with self._starting:
            if self._engine is None and not self._closed:
                self.open()
            engine = self._engine
        if engine is None or self._closed:
            self.close()
            raise Error("it has been closed")
        return engine

    def use(self, work: Callable[[Engine, Connection], T]) -> T:
        """Does work on a connection that no other thread has."""
        engine = self._running()
        connection = None
        try:
            try:
                connection = engine.idle.pop()
            except IndexError:
                connection = engine.connect()
            result = work(engine, connection)
        except BaseException as error:
            # Who knows how much of a message has been sent or read.
            if connection is not None:
                connection.close()
            if isinstance(error, EngineError) and self._closed:
                raise Error("it has been closed") from None
            if isinstance(error, EngineError) and self._engine is engine and not engine.alive():
                self._engine = None
            raise
        engine.idle.append(connection)
        return result

    def call(self, request: Message) -> Message:
        return self.checked(self.use(lambda engine, connection: connection.call(engine, request)))

    def close(self) -> None:
        self._closed = True
        engine, self._engine = self._engine, None
        if engine is not None:
            engine.kill()

    def _forked(self) -> None:
        self._starting, self.turn = threading.RLock(), threading.RLock()
        engine, self._engine = self._engine, None
        if engine is not None:
            engine.disown()


class Client:
    """The owner of a session. A copy, like an unpickled one, starts an engine of its own when it is first used."""

    def _open(self, session: Session) -> Message:
        self._session = session
        return session.open()

    def close(self) -> None:
        """Ends the engine. Arrays that it has given stay good."""
        self._session.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        twin.__dict__.update({name: copy.copy(value) for name, value in self.__dict__.items()})
        return twin


def borrow(engine: Engine, connection: Connection, reply: Message) -> list[Bytes]:
    """Returns the buffers that a reply lends. Each goes back once its last view has been collected."""
    for buffer in reply.get("forget", ()):
        del connection.mappings[buffer]
    blocks = []
    for loan, file in zip(reply.get("loans", ()), reply.pop("files")):
        buffer = loan["buffer"]
        if buffer not in connection.mappings:
            connection.mappings[buffer] = Mapping(file, loan["size"])
        blocks.append(engine.lender.lend(buffer, connection.mappings[buffer], file, loan["used"]))
    return blocks


def checked(reply: Message) -> Message:
    """Returns a reply, unless it is an error."""
    if "error" in reply:
        raise from_fault(reply["error"])
    return reply


def _working_directory() -> str | None:
    try:
        return os.getcwd()
    except FileNotFoundError:
        return None


def _after_fork() -> None:
    for session in list(_sessions):
        session._forked()


os.register_at_fork(after_in_child=_after_fork)
