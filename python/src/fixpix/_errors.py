"""The exceptions. Their messages are the engine's own."""

from __future__ import annotations

from typing import Any


class Error(Exception):
    """The base of fixpix's exceptions."""


class ConfigError(Error, ValueError):
    """A recipe, an option, a source or a saved state was refused."""


class SampleError(Error, ValueError):
    """A sample gave no row. `index` is its position in the source, and `name` is usually its file."""

    def __init__(self, message: str, index: int = -1, name: str = "") -> None:
        super().__init__(message)
        self.index = index
        self.name = name


class EngineError(Error, RuntimeError):
    """The engine's process could not start, ran out of a resource, or died."""


def from_fault(fault: dict[str, Any]) -> Error:
    """Returns the exception for an error that the engine sent."""
    if fault["kind"] == "sample":
        return sample_error(fault)
    return {"config": ConfigError, "engine": EngineError}.get(fault["kind"], Error)(fault["message"])


def sample_error(fault: dict[str, Any]) -> SampleError:
    return SampleError(fault["message"], fault["index"], fault["name"])
