"""Resizes a seeded sweep of images with one library, and prints what resize_libraries_test.go checks.

    python library_resizes.py pillow|torch|opencv [CASES [LONGEST_SIDE]] > LIBRARY.txt

A line is a filter, the channels, the source's height and width, the result's, a box, and the result's CRC-32.
The source's pixels follow from the line's number. ``torch-float32`` prints a few of the result's values instead.
"""

from __future__ import annotations

import importlib
import random
import sys
import zlib
from dataclasses import dataclass
from typing import Any

np: Any = importlib.import_module("numpy")

Size = tuple[int, int]
Box = tuple[float, float, float, float]


@dataclass
class Case:
    method: str
    channels: int
    source: Size
    size: Size
    box: Box


def pixels(case: Case, number: int) -> Any:
    """Noise, which every third image has in black and white alone, so that filters overshoot."""
    height, width = case.source
    state = (np.arange(height * width * case.channels, dtype=np.uint32) + np.uint32(number)) * np.uint32(0x9E3779B1)
    noise = ((state ^ state >> 15) * np.uint32(0x85EBCA6B) >> 24).astype(np.uint8)
    if number % 3 == 0:
        noise = (noise >> 7) * np.uint8(255)
    return noise.reshape(height, width, case.channels)


def pillow(image: Any, case: Case) -> Any:
    """Resizes each channel apart, unless they are RGB, since Pillow would premultiply a last one."""
    pil = importlib.import_module("PIL.Image")
    method = pil.Resampling[case.method.rstrip("3").upper()]
    parts = [image] if case.channels == 3 else np.moveaxis(image, 2, 0)
    return np.dstack([pil.fromarray(part).resize(case.size[::-1], method, case.box) for part in parts])


def torch(image: Any, case: Case) -> Any:
    transforms = importlib.import_module("torchvision.transforms.v2")
    method = transforms.InterpolationMode(case.method.replace("nearest", "nearest-exact"))
    planes = importlib.import_module("torch").from_numpy(image).permute(2, 0, 1).contiguous()
    return transforms.functional.resize(planes, case.size, method, antialias=True).permute(1, 2, 0).numpy()


def opencv(image: Any, case: Case) -> Any:
    cv2 = importlib.import_module("cv2")
    return cv2.resize(image, case.size[::-1], interpolation=cv2.INTER_LINEAR)


LIBRARIES = {
    "pillow": (pillow, ["bilinear", "bicubic", "lanczos3", "nearest", "box", "hamming"]),
    "torch": (torch, ["bilinear", "bicubic", "bicubic", "nearest"]),
    "torch-float32": (torch, ["bilinear", "bicubic"]),
    "opencv": (opencv, ["bilinear"]),
}


def draw_sizes(rng: random.Random, longest: int) -> tuple[Size, Size]:
    def side() -> int:
        return rng.randint(1, rng.choice([longest, longest, max(longest // 8, 1)]))

    def related(length: int) -> int:
        near = length + rng.randint(-14, 14)
        return max(rng.choice([side(), side(), side(), length, near, length // 3, 32 * rng.randint(1, 14)]), 1)

    height, width = side(), side()
    kind = rng.randrange(12)
    if kind == 0:  # OpenCV has another path for exactly half the size
        return (2 * height, 2 * width), (height, width)
    if kind == 1:  # Pillow has another order for very tall images
        width = rng.randint(1, 12)
        return (100 * width + rng.randint(0, 3) ** 5, width), (side(), side())
    if kind == 2:  # hundreds of taps
        wide = rng.choice([True, False])
        short, long, other, few = rng.randint(1, 20), 10 * longest, side(), rng.randint(1, 9)
        return ((short, long), (other, few)) if wide else ((long, short), (few, other))
    return (height, width), (related(height), related(width))


def draw(rng: random.Random, library: str, longest: int) -> Case:
    source, size = draw_sizes(rng, rng.choice([3, 20, longest, longest, longest]))
    channels = rng.choice([1, 2, 3, 3, 4])
    # torch raises an error for one RGB pixel, and gives every row of one float the same weights.
    if (library, size, channels) == ("torch", (1, 1), 3) or (library, size[1]) == ("torch-float32", 1):
        size = (size[0], 2)
    if library == "torch-float32":  # over thousands of taps, torch's own sums drift by the tolerance
        size = (max(size[0], source[0] // 100), max(size[1], source[1] // 100))
    height, width = source
    box: Box = (0, 0, width, height)
    if library == "pillow" and rng.randrange(4) == 0:
        digits = rng.choice([0, 2])
        left, top, right, bottom = (round(rng.random() * (n - 1) / 2.1, digits) for n in (width, height) * 2)
        box = (left, top, round(width - right, digits), round(height - bottom, digits))
    if box[0] >= box[2] or box[1] >= box[3]:
        box = (0, 0, width, height)
    return Case(rng.choice(LIBRARIES[library][1]), channels, source, size, box)


def main(library: str, cases: str = "250", longest: str = "300") -> None:
    rng, resize = random.Random(library), LIBRARIES[library][0]
    for number in range(int(cases)):
        case = draw(rng, library, int(longest))
        image = pixels(case, number)
        if library == "torch-float32":
            values = resize(image.astype(np.float32), case).ravel()
            answer = [str(values[(len(values) - 1) * i // 7]) for i in range(8)]
        else:
            answer = [str(zlib.crc32(resize(image, case).tobytes()))]
        print(case.method, case.channels, *case.source, *case.size, *(f"{edge:g}" for edge in case.box), *answer)


if __name__ == "__main__":
    main(*sys.argv[1:])
