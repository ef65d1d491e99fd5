"""The engine's process, and connections to it. The Go package internal/cli/engine describes the protocol."""

from __future__ import annotations

import array
import json
import os
import signal
import socket
import struct
import subprocess
import sys
import tempfile
from collections import deque
from collections.abc import Callable
from typing import Any, Protocol

from ._descriptors import Descriptor, File, above_streams
from ._errors import EngineError
from ._log import log
from ._memory import Lender, Mapping

PROTOCOL = 5

Message = dict[str, Any]

_PATIENCE = 0.2  # seconds between looks at whether a silent engine lives
_LENGTH_BYTES = 4
_NO_SIGPIPE = getattr(socket, "MSG_NOSIGNAL", 0)
_CLOSE_ON_EXEC = getattr(socket, "MSG_CMSG_CLOEXEC", 0)
_TRUNCATED = int(socket.MSG_CTRUNC)
_RIGHTS_BYTES = socket.CMSG_SPACE(4 * 32)  # the most descriptors in a reply
_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode
_decode = json.JSONDecoder().raw_decode


def executable() -> str:
    """Returns the path of the `fixpix` command."""
    override = os.environ.get("FIXPIX_ENGINE")
    if not override:
        return os.path.join(os.path.dirname(os.path.abspath(__file__)), "bin", "fixpix")
    return os.path.abspath(override) if os.sep in override else override


class _Socket(socket.socket):
    """A socket that may be left to the collector, which alone knows when no thread is using it."""

    def __del__(self) -> None:
        self.close()


def _socket_pair() -> tuple[_Socket, _Socket]:
    ours, theirs = (_Socket(fileno=above_streams(end.detach())) for end in socket.socketpair())
    ours.setblocking(True)  # Python's own timeout would poll before each call
    for option in (socket.SO_RCVTIMEO, socket.SO_SNDTIMEO):
        ours.setsockopt(socket.SOL_SOCKET, option, struct.pack("ll", 0, int(_PATIENCE * 1e6)))
    return ours, theirs


def _nameless_file() -> File:
    try:
        return File(os.memfd_create("fixpix-stderr"), "r+")
    except (AttributeError, OSError):
        with tempfile.TemporaryFile() as file:
            return File(os.dup(file.fileno()), "r+")


class _Process(subprocess.Popen[bytes]):
    """A process that does not warn if the collector comes to it before the Engine that will end it."""

    def __del__(self) -> None:
        pass


class Peer(Protocol):
    """What a connection needs to know of the engine at its other end."""

    def alive(self) -> bool: ...
    def death(self) -> EngineError: ...


class Engine:
    """A running engine. It is killed when this is collected."""

    def __init__(self, directory: str | None) -> None:
        self.pid = os.getpid()  # of the only process that may use it
        self.lender = Lender()
        self.idle: deque[Connection] = deque()
        self._control, theirs = _socket_pair()
        self._stderr = _nameless_file()
        control, returns = theirs.fileno(), self.lender.engine_end.fileno()
        command = [executable(), "engine", f"--protocol={PROTOCOL}", f"--control={control}", f"--returns={returns}"]
        try:
            self._process = _Process(
                command,
                cwd=directory,
                pass_fds=(control, returns),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=self._stderr,
                start_new_session=True,  # a signal to this process's group is for this process to handle
            )
        except OSError as error:
            raise EngineError(f"cannot start the engine: {error}") from error
        finally:
            theirs.close()

    def connect(self) -> Connection:
        ours, theirs = _socket_pair()
        rights = [(socket.SOL_SOCKET, socket.SCM_RIGHTS, array.array("i", [theirs.fileno()]))]
        with theirs:
            try:
                self._control.sendmsg([b"\0"], rights, _NO_SIGPIPE)
            except (ConnectionError, BlockingIOError):
                raise self.death() from None
        return Connection(ours)

    def alive(self) -> bool:
        return self._process.poll() is None

    def death(self) -> EngineError:
        """Returns the exception for an engine that has hung up, and makes sure that it is gone."""
        try:
            self._process.wait(_PATIENCE)
        except subprocess.TimeoutExpired:
            self.kill()
        code = self._process.returncode
        how = f"exited with status {code}" if code >= 0 else f"was ended by signal {-code} ({signal.strsignal(-code)})"
        if code == -signal.SIGKILL:
            how += ", as happens when memory runs out"
        words = self._last_words()
        return EngineError(f"the engine {how}" + (f":\n{words}" if words else ""))

    def _last_words(self, most: int = 2000) -> str:
        """Returns both ends of its stderr, since Go gives the cause of a crash before the stacks."""
        stderr = self._stderr.fileno()
        size = os.fstat(stderr).st_size
        if size <= 2 * most:
            text = os.pread(stderr, size, 0)
        else:
            text = os.pread(stderr, most, 0) + b"\n[...]\n" + os.pread(stderr, most, size - most)
        return text.decode(errors="replace").strip()

    def kill(self) -> None:
        """Ends the process. Threads that are waiting for it raise."""
        self.idle.clear()
        if os.getpid() == self.pid:
            self._process.kill()
            self._process.wait()
        else:
            self._process.returncode = 0  # it is not this process's child

    def disown(self) -> None:
        """Lets go of the parent's engine in a forked child, where threads that were using it never will."""
        self.kill()
        self._control.close()
        self._stderr.close()
        self.lender.close()

    def __del__(self, exiting: Callable[[], bool] = sys.is_finalizing) -> None:
        # As Python exits, modules may be gone, and the engine ends by itself.
        if not exiting() and hasattr(self, "_process"):
            self.kill()


class Connection:
    """A line to an engine, for one thread at a time. After an exception it must not be used again."""

    def __init__(self, line: socket.socket) -> None:
        self._socket = line
        self.mappings: dict[int | str, Mapping] = {}  # what the engine has sent over it

    def call(self, engine: Peer, request: Message) -> Message:
        """Returns the reply to a request, with the descriptors of any memory that came along under "files"."""
        descriptors: list[Descriptor] = []
        try:
            while True:
                text = _encode(request).encode()
                self._send(engine, len(text).to_bytes(_LENGTH_BYTES, "little") + text)
                reply: Message = _decode(self._receive(engine, descriptors))[0]
                if "notice" not in reply:
                    break
                log.warning("fixpix: %s", reply["notice"])
                request = {}
        except ConnectionError:
            raise engine.death() from None
        reply["files"] = descriptors
        return reply

    def _send(self, engine: Peer, data: bytes) -> None:
        rest = memoryview(data)
        while rest:
            try:
                rest = rest[self._socket.send(rest, _NO_SIGPIPE) :]
            except BlockingIOError:
                _keep_waiting(engine)

    def _receive(self, engine: Peer, descriptors: list[Descriptor]) -> str:
        data = bytearray()
        while len(data) < _LENGTH_BYTES + int.from_bytes(data[:_LENGTH_BYTES], "little"):
            try:
                part, rights, flags, _ = self._socket.recvmsg(1 << 16, _RIGHTS_BYTES, _CLOSE_ON_EXEC)
            except BlockingIOError:
                _keep_waiting(engine)
                continue
            for _, _, numbers in rights:
                descriptors.extend(map(Descriptor, array.array("i", numbers)))
            if flags & _TRUNCATED:
                raise EngineError("cannot receive shared memory: this process has too many open files")
            if not part:
                raise ConnectionResetError
            data += part
        return data[_LENGTH_BYTES:].decode()

    def close(self) -> None:
        self._socket.close()
        self.mappings.clear()


def _keep_waiting(engine: Peer) -> None:
    """Raises unless the engine is merely slow. A fork may hold a dead one's socket open."""
    if not engine.alive():
        raise ConnectionResetError
