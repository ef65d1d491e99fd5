"""What the generated classes of `fixpix.ops` share, and recipes as JSON."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Union, get_args

import numpy as np

from ._errors import ConfigError

Size = Union[int, tuple[int, int], list[int]]
Point = Union[tuple[float, float], list[float]]
Range = Union[tuple[float, float], list[float]]
Rect = Union[tuple[float, float, float, float], list[float]]
Spread = Union[float, Range]
Section = Mapping[Any, Any]


@dataclass(frozen=True, repr=False)
class Arg:
    """A run-time argument: each sample gives its value, under this name in its `args`."""

    name: str

    def __repr__(self) -> str:
        return f"Arg({self.name!r})"


class Op:
    """One step of a recipe. Its values are checked when a loader or a pipeline is made, and its words at once."""

    def __init__(self, key: str) -> None:
        self._key = key
        self._arguments: dict[str, object] = {}

    def _set(self, keyword: str, value: object, words: object = None) -> None:
        if value is None:
            return
        where = f"{type(self).__name__}: {keyword}"
        try:
            plain = json.loads(to_json(value))
        except TypeError as error:
            raise TypeError(f"{where}: {error}") from None
        if words is not None and plain not in get_args(words):
            raise ConfigError(f"{where} cannot be {value!r:.60}, only {', '.join(map(repr, get_args(words)))}")
        self._arguments[keyword] = value

    def to_dict(self) -> dict[str, Any]:
        """Returns the step as plain data, which can be saved as JSON or YAML."""
        step: dict[str, Any] = json.loads(to_json(self))
        return step

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{name}={value!r}' for name, value in self._arguments.items())})"

    def __eq__(self, other: object) -> bool:
        return self.to_dict() == other.to_dict() if isinstance(other, Op) else NotImplemented


Step = Union[Op, str, Mapping[str, Any]]


def to_json(value: object) -> str:
    return json.dumps(value, default=_plain)


def _plain(value: object) -> object:
    if isinstance(value, Op):
        return {value._key: value._arguments}
    if isinstance(value, Arg):
        return {"arg": value.name}
    if isinstance(value, (np.ndarray, np.generic)):
        return value.tolist()
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, np.dtype) or (isinstance(value, type) and issubclass(value, np.generic)):
        return np.dtype(value).name
    if isinstance(value, type) and issubclass(value, Op):
        raise TypeError(f"{value.__name__} is a class: a step is {value.__name__}()")
    raise TypeError(f"{value!r:.60} is not a number, a string, a list or a dict")
