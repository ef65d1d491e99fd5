"""Writes JPEG files, and expected.txt with checksums of libjpeg-turbo's pixels for them.

    make_fixtures.py .                    the committed fixtures
    make_fixtures.py DIR --sweep          about 1,800 more
    make_fixtures.py DIR --copy FILE...   existing files

`go test -run Fixtures -fixtures DIR` checks the decoder against a folder. This needs
NumPy, Pillow, and libjpeg-turbo's cjpeg and djpeg.
"""

import argparse
import io
import subprocess
import tempfile
import zlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image

Files = Iterator[tuple[str, bytes]]

SAMPLINGS = [
    "1x1",
    "2x2",
    "2x1",
    "1x2",
    "4x1",
    "4x2",
    "1x4",
    "3x1",
    "3x2",
    "2x3",
    "2x2,1x1,1x2",
    "2x2,2x1,1x2",
    "1x1,2x2,2x2",
    "4x1,2x1,1x1",
]
SEPARATE = "0; 1; 2;"
PAIRED = "0; 1 2;"
BANDS = (
    "0: 0 0 0 2; 1 2: 0 0 0 0; 0: 1 2 0 3; 0: 3 63 0 3; 1: 1 63 0 0; 2: 1 63 0 1; 0: 0 0 2 1;"
    "0: 0 0 1 0; 0: 1 63 3 2; 0: 1 63 2 1; 0: 1 63 1 0; 2: 1 63 1 0;"
)
SPLIT = (
    "0: 0 0 0 0; 1: 0 0 0 0; 2: 0 0 0 0; 0: 1 8 0 2; 1: 1 8 0 0; 2: 1 8 0 0; 0: 9 63 0 2;"
    "0: 1 63 2 1; 0: 1 63 1 0; 1: 9 63 0 0; 2: 9 63 0 0;"
)


def picture(width: int, height: int, noise: float = 12) -> Image.Image:
    """Waves, saturated patches, a flat corner, and noise that grows towards the right."""
    rng = np.random.default_rng([width, height])
    y, x = np.mgrid[:height, :width]
    pixels = np.stack([128 + 110 * np.sin(x / (5 + 4 * c) + y / (17 - 5 * c) + c) for c in range(3)], 2)
    patches = (x // 11 + y // 7) % 5 == 0
    pixels[patches] = 255 * (pixels[patches] > 128)
    pixels += rng.normal(0, noise, pixels.shape) * (2 * (x + 1) / width)[..., None]
    pixels[: height // 3, : width // 3] = 200
    return Image.fromarray(pixels.clip(0, 255).astype(np.uint8))


def pillow(image: Image.Image, kind: str = "JPEG", **options: object) -> bytes:
    out = io.BytesIO()
    image.save(out, kind, **options)
    return out.getvalue()


def run(command: list[str], data: bytes) -> bytes:
    done = subprocess.run(command, input=data, capture_output=True, check=False)
    if done.returncode != 2:  # a warning
        done.check_returncode()
    return done.stdout


def cjpeg(image: Image.Image, options: str, scans: str = "") -> bytes:
    with tempfile.NamedTemporaryFile("w") as script:
        script.write(scans)
        script.flush()
        return run(["cjpeg", *options.split(), *(["-scans", script.name] if scans else [])], pillow(image, "PPM"))


def fixtures() -> Files:
    small, wide = picture(43, 37), picture(150, 70)
    for sampling in SAMPLINGS:
        yield f"sample-{sampling.replace(',', '-')}", cjpeg(small, f"-optimize -sample {sampling}")
    for width, height in [(1, 1), (2, 3), (4, 4), (5, 17), (16, 16), (17, 9)]:
        yield f"size-{width}x{height}", cjpeg(picture(width, height), "-optimize")
    yield "photo-444", cjpeg(picture(200, 152, 5), "-quality 92 -optimize -sample 1x1")
    yield "photo-420", cjpeg(picture(333, 230, 4), "-quality 70")
    yield "photo-gray", cjpeg(picture(210, 140), "-quality 80 -grayscale")
    yield "quality-1", cjpeg(wide, "-quality 1")
    yield "quality-100", cjpeg(picture(67, 45, 60), "-quality 100 -sample 2x1")
    yield "restart-1", cjpeg(wide, "-restart 1B")
    yield "restart-7", cjpeg(wide, "-restart 7B -sample 1x1")
    yield "restart-long", cjpeg(picture(260, 190, 3), "-quality 50 -restart 350B -sample 1x1")
    yield "rgb", cjpeg(small, "-rgb")
    yield "scans-separate", cjpeg(wide, "-restart 9B", SEPARATE)
    yield "scans-paired", cjpeg(small, "-sample 2x1", PAIRED)
    yield "progressive-420", cjpeg(wide, "-progressive")
    yield "progressive-100", cjpeg(picture(40, 24, 60), "-progressive -quality 100 -sample 1x1")
    yield "progressive-gray", cjpeg(small, "-progressive -grayscale -restart 4B")
    yield "progressive-bands", cjpeg(small, "-sample 2x1", BANDS)
    yield "progressive-wide", cjpeg(picture(1100, 20, 4), "-quality 60", SPLIT)
    inks = Image.merge("CMYK", [*small.split(), small.rotate(180).getchannel(1)])
    cmyk = pillow(inks)
    yield "cmyk", cmyk
    transform = cmyk.index(b"Adobe") + 11
    yield "ycck", cmyk[:transform] + b"\2" + cmyk[transform + 1 :]


def sweep() -> Files:
    for quality in range(1, 101):
        image = picture(300 + quality, 260 - quality, quality / 3)
        variants = ["", "-optimize -sample 1x1", "-baseline -sample 2x1", "-progressive", "-grayscale"]
        for i, options in enumerate(variants):
            yield f"quality-{quality}-{i}", cjpeg(image, f"-quality {quality} {options}")
        yield f"quality-{quality}-pillow", pillow(image, quality=quality, optimize=True)
    sides = [1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 33, 65, 130]
    for s, sampling in enumerate(SAMPLINGS):
        for i, width in enumerate(sides):
            for j, options in enumerate(["", "-progressive", "-restart 2B", "-optimize"]):
                image = picture(width, sides[(i + 4 * j + s) % len(sides)])
                yield f"size-{s}-{width}-{j}", cjpeg(image, f"-sample {sampling} {options}")
        image = picture(701, 413)
        for restart in ["0", "1", "3", "1B", "5B", "100B", "1000B"]:
            for j, scans in enumerate(["", SEPARATE, PAIRED, BANDS]):
                options = f"-quality 90 -sample {sampling} -restart {restart}"
                yield f"restart-{s}-{restart}-{j}", cjpeg(image, options, scans)


def checksum(data: bytes, factor: int, mode: str) -> str:
    image: Image.Image = Image.open(io.BytesIO(data))
    if image.mode == "CMYK":
        image.draft(None, (image.width // factor, image.height // factor))
    else:
        colour = "-rgb" if mode == "RGB" else "-grayscale"
        image = Image.open(io.BytesIO(run(["djpeg", "-scale", f"1/{factor}", colour], data)))
    pixels = image.convert("RGB").convert(mode).tobytes()
    if factor == 1 and mode == "RGB" and pixels != Image.open(io.BytesIO(data)).convert(mode).tobytes():
        raise ValueError("Pillow and djpeg disagree")
    return f"{zlib.crc32(pixels):08x}"


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sweep", action="store_true")
    parser.add_argument("--copy", type=Path, nargs="+", default=[])
    args = parser.parse_args()
    files = [(p.stem, p.read_bytes()) for p in args.copy] or (sweep() if args.sweep else fixtures())
    args.folder.mkdir(exist_ok=True)
    lines = ["# file, then CRC-32 of RGB at reductions 1, 2, 4 and 8, and of gray at 1\n"]
    for name, data in files:
        (args.folder / f"{name}.jpg").write_bytes(data)
        sums = [checksum(data, factor, "RGB") for factor in (1, 2, 4, 8)] + [checksum(data, 1, "L")]
        lines.append(f"{name}.jpg {' '.join(sums)}\n")
    (args.folder / "expected.txt").write_text("".join(lines))


if __name__ == "__main__":
    main()
