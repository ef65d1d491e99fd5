"""File descriptors that are safe to hand to a child."""

import fcntl
import io
import os

_STANDARD_STREAMS = 3


def above_streams(descriptor: int) -> int:
    """Moves a descriptor that took the place of a closed stdin, stdout or stderr, as it can in a daemon.

    There, the child's own streams would replace it, and stray output would be written into it.
    """
    if descriptor >= _STANDARD_STREAMS:
        return descriptor
    try:
        return fcntl.fcntl(descriptor, fcntl.F_DUPFD_CLOEXEC, _STANDARD_STREAMS)
    finally:
        os.close(descriptor)


class Descriptor:
    """An open file that is closed when this is collected."""

    __slots__ = ("number",)
    _close = staticmethod(os.close)  # a module's globals may be gone before its objects

    def __init__(self, number: int) -> None:
        self.number = above_streams(number)

    def __del__(self) -> None:
        if hasattr(self, "number"):
            self._close(self.number)


class File(io.FileIO):
    """A file that may be left to the collector, which in a cycle may come to it before its owner."""

    def __del__(self) -> None:
        self.close()
