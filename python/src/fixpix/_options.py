"""Recipes, sources and keywords, as the engine takes them. It alone checks them and gives them meaning."""

from __future__ import annotations

import base64
import enum
import math
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, TypedDict, Union

import numpy as np

from ._engine import Message
from ._errors import ConfigError
from ._listings import is_raw_listing
from ._op import Op, Step, to_json

Path = Union[str, bytes, "os.PathLike[str]", "os.PathLike[bytes]"]
Recipe = Union[Path, Mapping[str, Any], Sequence[Step], Op]

_PATHS = (str, bytes, os.PathLike)
_NEWEST_VERSION = 2  # of recipes: the one whose defaults the op classes describe


class RecipeOptions(TypedDict, total=False):
    """The keywords of a pipeline, for type checkers."""

    eval: bool | None
    model: Path | None


class LoaderOptions(RecipeOptions, total=False):
    """The keywords of a loader, for type checkers."""

    batch_size: int | None
    seed: int | None
    epochs: int | None
    shuffle: bool | None
    shuffle_window: int | None
    shard: tuple[int, int] | str | None
    sticky: bool | None
    drop: bool | None
    endless: bool | None
    on_error: Literal["fail", "skip"] | None
    cache: Literal["none", "encoded", "packed", "decoded"] | None
    cache_size: int | str | None
    workers: int | None
    prefetch: int | None
    reads: int | None
    classes: Path | None
    label_offset: int | None
    num_classes: int | None
    split: str | None
    format: str | None
    encoding: str | None
    field: Mapping[str, str] | None
    images: Path | None
    masks: Path | None
    allow_outside: bool | None
    disk_cache_size: int | str | None


def opening(recipe: Recipe, source: Path | Iterable[Path], options: Mapping[str, object]) -> Message:
    """Returns the engine's form of a constructor's arguments."""
    paths = _paths(source)
    # A keyword without a value goes too, so that a misspelt one is refused.
    keywords = {name: _value(name, value) for name, value in options.items()}
    if not isinstance(source, tuple) and _is_sharded(keywords.get("shard")) and is_raw_listing(paths):
        raise ConfigError(
            "the paths are in the file system's own order, as glob and os.listdir give them. It can differ between "
            "hosts, whose shards would then overlap: give sorted(paths), or a tuple if the order is your own"
        )
    message: Message = {"sources": list(map(_encoded, paths)), "options": keywords}
    if isinstance(recipe, (Op, list, tuple)):
        recipe = {"version": _NEWEST_VERSION, "steps": [recipe] if isinstance(recipe, Op) else recipe}
    if isinstance(recipe, Mapping):
        return {**message, "recipe_text": _encoded(to_json(recipe)), "recipe_name": _encoded("recipe")}
    if not isinstance(recipe, _PATHS):
        raise TypeError(f"a recipe is a path, a preset's name, a dict or a list of steps, not {type(recipe).__name__}")
    return {**message, "recipe_name": _encoded(recipe)}


def _is_sharded(shard: object) -> bool:
    text = "/".join(map(str, shard)) if isinstance(shard, list) else shard
    return text not in (None, "0/1")


def _paths(source: Path | Iterable[Path]) -> list[bytes]:
    if isinstance(source, (str, bytes, os.PathLike, Mapping)) or not isinstance(source, Iterable):
        return [_path(source)]
    paths = [_path(each) for each in source]
    # A set's order differs from one process to the next, so hosts' shards would overlap.
    return sorted(paths) if isinstance(source, (set, frozenset)) else paths


def _path(value: object) -> bytes:
    if isinstance(value, _PATHS) and b"\0" not in (path := os.fsencode(value)):
        return path
    found = "a file's contents" if isinstance(value, _PATHS) else type(value).__name__
    raise TypeError(f"a source is a path, a pattern or a list of them, not {found}: Pipeline takes images in memory")


def _encoded(text: Path) -> str:
    return base64.b64encode(os.fsencode(text)).decode()


def _value(keyword: str, value: object) -> object:
    """Returns an option's value in JSON's types."""
    if isinstance(value, enum.Enum):
        value = value.value
    if isinstance(value, (np.ndarray, np.generic)):
        value = value.tolist()
    if keyword == "shard" and isinstance(value, (tuple, list)):
        return [part if type(part) is int else str(part) for part in value]
    if keyword == "field" and isinstance(value, Mapping):
        return {str(role): _text(str(name)) for role, name in value.items() if name is not None}
    if isinstance(value, _PATHS):
        return _text(value)
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    if value is None or isinstance(value, (int, float)):
        return value
    raise TypeError(f"{keyword} cannot be a {type(value).__name__}")


def _text(value: Path) -> object:
    """Returns a string, or its bytes if they are not UTF-8, as a path's need not be."""
    try:
        return os.fsencode(value).decode()
    except UnicodeDecodeError:
        return {"bytes": _encoded(value)}
