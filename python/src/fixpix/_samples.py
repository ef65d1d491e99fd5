"""A sample's arrays, in the types that the engine takes. No conversion here changes an id or a label."""

from __future__ import annotations

import base64
import operator
import os
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, SupportsIndex, TypedDict, Union

import numpy as np
from numpy.typing import ArrayLike, NDArray

Picture = Union[bytes, bytearray, memoryview, ArrayLike]
Extras = Mapping[str, Mapping[str, Any]]  # what the engine says of the recipe's, by name

_MASK_TYPES: dict[np.dtype[Any], str] = {np.dtype(bool): "uint8", np.dtype("u1"): "uint8", np.dtype("u2"): "uint16"}


class Targets(TypedDict, total=False):
    """What may come with an image."""

    label: SupportsIndex | None
    mask: Picture | None
    boxes: ArrayLike | None
    box_labels: ArrayLike | None
    box_masks: ArrayLike | None
    keypoints: ArrayLike | None
    images: Mapping[str, Picture] | None
    extras: Mapping[str, ArrayLike] | None
    args: Mapping[str, ArrayLike] | None
    name: str | None


class Part(NamedTuple):
    role: str
    name: str
    dtype: str  # that the values are to be given, or for bytes "file" or "path"
    values: NDArray[Any] | bytes


def flatten(sample: Mapping[str, Any], declared: Extras) -> tuple[dict[str, Any], list[Part]]:
    """Returns a sample's plain fields, and its arrays. A value that is refused raises ValueError."""
    fields: dict[str, Any] = {}
    parts = []
    for role, value in sample.items():
        if role not in _ROLES:
            raise TypeError(f"a sample has no {role!r}, only {', '.join(_ROLES)}")
        if value is None:
            continue
        if role == "name":
            fields[role] = str(value)
        elif role == "label":
            fields[role] = whole(role, value)
        elif role not in ("images", "extras", "args"):
            parts.append(_part(role, "", value))
        elif not isinstance(value, Mapping):
            raise TypeError(f"{role} must be a dict, not {type(value).__name__}")
        elif role == "extras":
            for name in filter(value.__contains__, declared):
                values = _extra(name, value[name], declared[name]["rows"])
                if declared[name]["text"]:
                    fields.setdefault("texts", {})[name] = _texts(name, values)
                else:
                    parts.append(_part(role, name, value[name]))
        else:
            parts.extend(_part(role, str(name), each) for name, each in value.items())
    return fields, parts


def image_part(image: Picture) -> Part:
    return _part("image", "", image)


def path_part(role: str, name: str, path: bytes) -> Part:
    """Returns a picture that the engine is to read itself."""
    return Part(role, name, "path", bytes(path))


def whole(what: str, value: SupportsIndex) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise ValueError(f"{what}: {value!r:.60} is not an integer") from None
    if not -(1 << 63) <= number < 1 << 63:
        raise ValueError(f"{what}: {number} does not fit an int64")
    return number


def _extra(name: str, value: object, rows: list[int] | None) -> NDArray[Any]:
    """Returns an extra's values. A list may be short, but its rows may not: they would run together."""
    values = value if isinstance(value, np.ndarray) else np.array(value, object)
    if values.dtype == object and any(isinstance(item, (list, tuple)) for item in values.flat):
        raise ValueError(f"extras[{name!r}]: its rows differ in length")
    if rows and values.size and values.ndim > 1 and list(values.shape[1:]) != rows:
        raise ValueError(f"extras[{name!r}]: its rows have the shape {list(values.shape[1:])}, not {rows}")
    return values


def _texts(name: str, values: NDArray[Any]) -> list[str]:
    """Returns the base64 of each text's bytes."""
    try:
        texts = [text.encode() if isinstance(text, str) else text for text in values.ravel().tolist()]
        return [base64.b64encode(text).decode() for text in texts]
    except UnicodeError as error:
        raise ValueError(f"extras[{name!r}]: {error}") from None
    except TypeError:
        raise ValueError(f"extras[{name!r}]: it must be str or bytes, or a list of them") from None


def _part(role: str, name: str, value: Any) -> Part:
    try:
        if role in ("image", "mask", "images"):
            if isinstance(value, (str, os.PathLike)):
                raise ValueError("it is a path: give the file's bytes, or its pixels")
            if hasattr(value, "read"):
                raise ValueError("it is an open file: give its bytes, with read()")
            if isinstance(value, bytes):
                return Part(role, name, "file", value)
            values = np.asarray(value)
            if values.ndim == 1 and values.dtype == np.uint8:
                return Part(role, name, "file", values.tobytes())
        else:
            values = np.asarray(value)
        if values.dtype.kind not in "buif":
            if not np.can_cast(values.dtype, np.float32):  # as bfloat16 can be
                raise ValueError(f"it holds {values.dtype}, not real numbers")
            values = values.astype(np.float32)
        return Part(role, name, _TYPE_FOR[role](values), values)
    except ValueError as error:
        raise ValueError(f"{role}[{name!r}]: {error}" if name else f"{role}: {error}") from None


def _pixel_type(values: NDArray[Any]) -> str:
    if values.dtype.kind == "u" and values.dtype.itemsize <= 2:
        return values.dtype.name
    if values.dtype.kind == "f":
        return "float32"
    raise ValueError(f"it holds {values.dtype}, but an image is uint8, uint16 or floating-point")


def _mask_type(values: NDArray[Any]) -> str:
    return _MASK_TYPES.get(values.dtype) or _int32(values)


def _box_mask_type(values: NDArray[Any]) -> str:
    if values.dtype not in (bool, np.uint8) and not ((values == 0) | (values == 1) | (values == 255)).all():
        raise ValueError("a box's mask is 0 outside its object, and 1 or 255 inside")
    return "uint8"


def _int32(values: NDArray[Any]) -> str:
    if values.size and not np.can_cast(values.dtype, np.int32):
        whole_numbers = values.dtype.kind != "f" or bool((values == np.trunc(values)).all())
        if not (whole_numbers and -(1 << 31) <= values.min().item() and values.max().item() < 1 << 31):
            raise ValueError("its values must be whole numbers that fit an int32")
    return "int32"


def _extra_type(values: NDArray[Any]) -> str:
    if values.dtype.kind == "f":
        return "float64"
    if values.dtype.kind == "u" and values.size and values.max().item() >= 1 << 63:
        raise ValueError(f"{values.max()} does not fit an int64")
    return "int64"


_TYPE_FOR: dict[str, Callable[[NDArray[Any]], str]] = {
    "image": _pixel_type,
    "images": _pixel_type,
    "mask": _mask_type,
    "boxes": lambda _: "float32",
    "box_labels": _int32,
    "box_masks": _box_mask_type,
    "keypoints": lambda _: "float32",
    "extras": _extra_type,
    "args": lambda _: "float64",
}
_ROLES = (*_TYPE_FOR, "label", "name")
