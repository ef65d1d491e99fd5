"""Decoding and antialiased resizes in Pillow, which also makes the files of other formats."""

import io
import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import PIL
from inputs import Cell, Inputs
from peer import Library, Workload
from PIL import Image

LARGE = 3264, 2448  # a phone's 8 megapixels

# For each set of files: the most that it has, their extension, and how they are saved.
SETS: dict[str, tuple[int, str, dict[str, Any]]] = {
    "large": (4, "jpg", {"quality": 85}),
    "progressive": (32, "jpg", {"quality": 85, "progressive": True}),
    "webp": (32, "webp", {"quality": 85}),
    "png_photos": (32, "png", {}),
    "webp_lossless": (8, "webp", {"lossless": True}),
    "tiff_lzw": (32, "tif", {"compression": "tiff_lzw"}),
    "bmp": (32, "bmp", {}),
}


def decode(file: bytes) -> Image.Image:
    image = Image.open(io.BytesIO(file))
    image.load()
    return image


def mosaic(photos: Iterator[Image.Image]) -> Image.Image:
    """Lays photos side by side at their own scale, since an enlarged one would be too smooth."""
    canvas, y = Image.new("RGB", LARGE), 0
    while y < canvas.height:
        x, height = 0, canvas.height
        while x < canvas.width:
            photo = next(photos)
            canvas.paste(photo, (x, y))
            x, height = x + photo.width, min(height, photo.height)
        y += height
    return canvas


def make(inputs: Inputs, name: str) -> None:
    most, extension, options = SETS[name]
    photos = (decode(file).convert("RGB") for file in itertools.cycle(inputs.jpegs))
    (inputs.folder / name).mkdir()
    for i in range(min(most, len(inputs.jpegs))):
        image = mosaic(photos) if name == "large" else next(photos)
        image.info.clear()  # profiles and orientation
        image.save(inputs.folder / name / f"{i:06}.{extension}", **options)


def decode_all(files: list[bytes]) -> Workload | None:
    """Leaves out JPEG, for which it calls libjpeg-turbo, a peer itself."""
    return None if files[0].startswith(b"\xff\xd8") else Workload(decode, files, laps=True)


def cell(inputs: Inputs, c: Cell) -> Workload | None:
    if c.op == "decode":
        return Workload(decode, [Path(c.path).read_bytes()])
    mode = {("uint8", 1): "L", ("uint8", 3): "RGB", ("uint8", 4): "CMYK", ("float32", 1): "F"}.get(
        (c.dtype, c.channels)
    )
    if c.op != "resize" or not c.antialias or c.mask or not mode:
        return None
    method = Image.Resampling[c.method.removesuffix("3").upper()]
    image = Image.frombytes(mode, (c.size[1], c.size[0]), inputs.pixels(c).data)
    return Workload(lambda p: p.resize((c.out[1], c.out[0]), method), [image])


LIBRARY = Library(PIL.__version__, cell=cell, on_files={"decode": decode_all}, make=make)
