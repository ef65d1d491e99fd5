"""Recipes, sources and keywords, as the engine takes them. It alone checks them and gives them meaning."""

from __future__ import annotations

import base64
import enum
import math
import os
from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Literal, TypedDict, Union

import numpy as np
from numpy.typing import NDArray

from ._engine import Message
from ._errors import ConfigError
from ._listings import is_raw_listing
from ._op import Op, Step, to_json

Path = Union[str, bytes, "os.PathLike[str]", "os.PathLike[bytes]"]
Recipe = Union[Path, Mapping[str, Any], Sequence[Step], Op]

_PATHS = (str, bytes, os.PathLike)
_LISTS = ("where", "indexes", "weights", "mix")  # the keywords that take a sequence
_RECIPE_KEYS = ("steps", "targets", "input", "output", "views", "branches")
_NEWEST_VERSION = 2  # of recipes: the one whose defaults the op classes describe


class RecipeOptions(TypedDict, total=False):
    """The keywords of a pipeline, for type checkers."""

    eval: bool | None
    model: Path | None
    backend: Literal["torchvision", "pil"] | None
    budget: int | Sequence[int] | None


class LoaderOptions(RecipeOptions, total=False):
    """The keywords of a loader, for type checkers."""

    batch_size: int | None
    seed: int | None
    epochs: int | None
    start_epoch: int | None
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
    where: str | Sequence[str] | None
    holdout: float | None
    per_box: bool | None
    indexes: Sequence[int] | NDArray[Any] | Path | None
    format: str | None
    encoding: str | None
    field: Mapping[str, str | int] | None
    images: Path | None
    masks: Path | None
    allow_outside: bool | None
    disk_cache_size: int | str | None
    balance: bool | None
    weight_column: str | None
    weights: Sequence[float] | NDArray[Any] | Path | None
    mix: Sequence[float] | None
    epoch_length: int | None


def opening(recipe: Recipe, options: Mapping[str, object], paths: Iterable[bytes] = ()) -> Message:
    """Returns the engine's form of a constructor's arguments."""
    # A keyword without a value goes too, so that a misspelt one is refused.
    keywords = {name: _value(name, value) for name, value in options.items()}
    message: Message = {"sources": list(map(_encoded, paths)), "options": keywords}
    if isinstance(recipe, (Op, list, tuple)):
        recipe = {"steps": [recipe] if isinstance(recipe, Op) else recipe}
    if isinstance(recipe, Mapping):
        recipe = {"version": _NEWEST_VERSION, **recipe}
        return {**message, "recipe_text": _encoded(to_json(recipe)), "recipe_name": _encoded("recipe")}
    if not isinstance(recipe, _PATHS):
        raise TypeError(f"a recipe is a path, a preset's name, a dict or a list of steps, not {type(recipe).__name__}")
    return {**message, "recipe_name": _encoded(recipe)}


def check_order(paths: Callable[[], list[bytes]], keywords: Mapping[str, object]) -> None:
    """Refuses to shard paths whose order another host may not share."""
    shard = keywords.get("shard")
    text = "/".join(map(str, shard)) if isinstance(shard, list) else shard
    if text not in (None, "0/1") and is_raw_listing(paths()):
        raise ConfigError(
            "the paths are in the file system's own order, as glob and os.listdir give them. It can differ between "
            "hosts, whose shards would then overlap: give sorted(paths), or a tuple if the order is your own"
        )


def paths_of(source: Any) -> list[bytes] | None:
    """Returns a source's paths, or None if it is an object to take items from."""
    if isinstance(source, _PATHS):
        return [_path(source)]
    if isinstance(source, (list, tuple)):
        return list(map(_path, source)) if all(map(_is_path, source)) else None
    if hasattr(source, "__len__") and hasattr(source, "__getitem__"):
        holds_text = isinstance(source, deque) or getattr(source, "ndim", 0) == 1  # as a column of paths does
        return paths_of(list(source)) if holds_text else None
    if not isinstance(source, Iterable):
        return None
    paths = [_path(each) for each in source]
    # A set's order differs from one process to the next, so hosts' shards would overlap.
    return sorted(paths) if isinstance(source, (set, frozenset)) else paths


def _is_path(value: Any) -> bool:
    return isinstance(value, _PATHS) and b"\0" not in os.fsencode(value)


def _path(value: Any) -> bytes:
    if _is_path(value):
        return os.fsencode(value)
    found = "a file's contents" if isinstance(value, _PATHS) else f"a stream of {type(value).__name__}"
    raise TypeError(f"a source is a path, a list of them, or an object with a length and items, not {found}")


def _encoded(text: Path) -> str:
    return base64.b64encode(os.fsencode(text)).decode()


def _value(keyword: str, value: object) -> object:
    """Returns an option's value in JSON's types."""
    if keyword in _RECIPE_KEYS:
        raise ConfigError(f'{keyword} belongs in the recipe, as in {{"base": "imagenet-train", "{keyword}": ...}}')
    if isinstance(value, enum.Enum):
        value = value.value
    if isinstance(value, (np.ndarray, np.generic)):
        value = value.tolist()
    if keyword in ("shard", "budget") and isinstance(value, (tuple, list)):
        return [part if type(part) is int else str(part) for part in value]
    if keyword in _LISTS and not isinstance(value, _PATHS) and hasattr(value, "__getitem__"):
        items: Any = value.tolist() if hasattr(value, "tolist") else value
        if not isinstance(items, Mapping):
            return [item if type(item) is int else _value(f"an item of {keyword}", item) for item in items]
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
