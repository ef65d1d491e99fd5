"""Pictures as callers hold them, in the forms that the engine takes. Pillow is never imported here."""

from __future__ import annotations

import io
import os
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._tables import instance_of

_PLAIN_MODES = {1: "L", 3: "RGB"}
_PNG_MODES = ("1", "L", "LA", "P", "RGB", "RGBA", "I;16")


def is_path(value: object) -> bool:
    """Reports whether a picture is a file's name. Bytes are its contents."""
    return isinstance(value, (str, os.PathLike))


def is_pillow(value: object) -> bool:
    return instance_of(value, "PIL.Image", "Image")


def from_pillow(image: Any, channels: int | None) -> bytes | NDArray[Any]:
    """Returns an image's pixels if they are plainly those channels, and otherwise a PNG, to be read as any file is."""
    if image.mode in (_PLAIN_MODES.get(channels or 0), "I", "F") and "transparency" not in image.info:
        return np.asarray(image)
    if image.mode not in _PNG_MODES:
        image = image.convert("RGBA" if image.mode in ("RGBa", "PA") else "RGB")
    image.save(file := io.BytesIO(), "PNG", compress_level=0, exif=b"", icc_profile=None)
    return file.getvalue()


def spread_gray(pixels: NDArray[Any], channels: int) -> NDArray[Any]:
    """Gives a gray array the three channels that a gray file would get."""
    if channels != 3 or pixels.ndim < 2 or pixels.shape[2:] not in ((), (1,)):
        return pixels
    return np.broadcast_to(np.atleast_3d(pixels), (*pixels.shape[:2], 3))
