"""Holds fixpix.Processor against transformers: every array's name, shape, type and bits.

    python python/conformance/models.py [--variants N] [--seed N] [--only PATTERN]

It needs transformers, timm and torchvision, and downloads nothing.
"""

from __future__ import annotations

import argparse
import io
import json
import re
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import Any

import configs
import numpy as np
from configs import Config
from PIL import Image
from reference import expect, load, save

import fixpix

RESIZED_AS_FLOATS = "DINOv3ViTImageProcessor"
SIZES = [(37, 53), (300, 41), (23, 250), (96, 96), (161, 120), (200, 333)]


class MismatchError(Exception):
    """fixpix and transformers differ."""


def drawn(r: Random, width: int, height: int, channels: int) -> Image.Image:
    """Returns noise over blots, in which any error of position or weight shows."""
    noise = np.random.default_rng(r.getrandbits(32))
    blots = Image.fromarray(noise.integers(0, 256, (5, 5, channels), np.uint8)).resize((width, height))
    return Image.fromarray(
        (np.asarray(blots) + noise.integers(-70, 71, (height, width, channels))).clip(0, 255).astype(np.uint8)
    )


def encoded(picture: Image.Image, kind: str) -> bytes:
    picture.save(file := io.BytesIO(), kind)
    return file.getvalue()


def opened(files: list[bytes]) -> list[Image.Image]:
    return [Image.open(io.BytesIO(file)) for file in files]


def make_files(r: Random) -> list[bytes]:
    """Returns JPEG files of many shapes, and then gray, palette and translucent PNG files."""
    colour, translucent = drawn(r, 90, 67, 3), drawn(r, 58, 77, 4)
    others = [colour.convert("L"), colour.convert("P"), translucent, translucent.convert("LA"), translucent.quantize()]
    return [encoded(drawn(r, *size, 3), "JPEG") for size in SIZES] + [encoded(other, "PNG") for other in others]


def compare(got: dict[str, Any], want: dict[str, Any], tolerance: float) -> None:
    if set(got) != set(want):
        raise MismatchError(f"the arrays are {sorted(got)}, want {sorted(want)}")
    for name, theirs in want.items():
        ours = got[name]
        if (ours.shape, ours.dtype) != (theirs.shape, theirs.dtype):
            raise MismatchError(f"{name} is {ours.dtype} {ours.shape}, want {theirs.dtype} {theirs.shape}")
        if not np.array_equal(ours, theirs):
            error = abs(ours.astype(float) - theirs)
            if not (error <= tolerance).all():
                raise MismatchError(
                    f"{name}: {(error > tolerance).mean():.2%} of values differ, by up to {error.max():.3g}"
                )


def tolerance_of(config: Config, reference: Any) -> float:
    """Returns 0 unless floats are resized. Then it is 1e-5 at ImageNet's scale, and grows as the values do."""
    if config.get("image_processor_type") != RESIZED_AS_FLOATS:
        return 0
    return 1e-5 * max(1, 255 * reference.rescale_factor * 0.224 / float(np.min(reference.image_std)))


def check(config: Config, backend: Any, calls: list[list[bytes]]) -> int:
    """Returns how many of the calls transformers answers. fixpix must answer those alike."""
    with tempfile.TemporaryDirectory() as name:
        folder = save(config, Path(name))
        reference = load(folder, backend)
        if getattr(reference, "backend", "") == "torchvision" and config.get("resample") in (
            configs.BOX,
            configs.HAMMING,
        ):
            return 0  # it lacks those filters, and answers only for an image that needs no resizing
        answered = [(files, want) for files in calls if (want := expect(reference, opened(files)))]
        if answered:
            with fixpix.Processor(folder, backend=backend) as processor:
                for files, want in answered:
                    try:
                        compare(processor(files), want, tolerance_of(config, reference))
                    except (MismatchError, fixpix.Error) as why:
                        raise MismatchError(f"{[(p.mode, p.height, p.width) for p in opened(files)]}: {why}") from why
    return len(answered)


def cases(name: str, r: Random, variants: int, files: list[bytes]) -> Iterator[tuple[Config, list[list[bytes]]]]:
    """Yields a class's configs, each with the lists of files to call it on."""
    calls = [*([file] for file in files), files[:4]]
    if name == "timm":
        yield from ((configs.timm(r), calls) for _ in range(8 * variants))
    else:
        yield configs.default(name), [files[:1], files[4:6]]
        yield from ((configs.variant(name, r), calls) for _ in range(variants))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--variants", type=int, default=4, help="configs for each class, beside its default")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", default="", help="a pattern for the names of classes")
    args = parser.parse_args()

    files, total = make_files(Random(args.seed)), Counter[str]()
    for name in filter(re.compile(args.only).search, [*configs.CLASSES, "timm"]):
        r, answered = Random(f"{name} {args.seed}"), 0
        for config, calls in cases(name, r, args.variants, files):
            for backend in (
                [None] if name == "timm" else [None, "pil", "torchvision"][: 2 + ("max_image_size" in config)]
            ):
                try:
                    answered += (count := check(config, backend, calls))
                    total.update({"configs": count > 0, "calls": count})
                except (MismatchError, fixpix.Error) as why:
                    total["failures"] += 1
                    print(f"FAIL {json.dumps(config)}, {backend or 'default'}: {why}")
        if not answered:
            total["failures"] += 1
            print(f"FAIL {name}: nothing was compared")
    print(", ".join(f"{total[what]} {what}" for what in ("configs", "calls", "failures")))
    return 1 if total["failures"] else 0


if __name__ == "__main__":
    sys.exit(main())
