"""Writes WebP files of drawn pictures, and pixels.txt, which has a hash of Pillow's RGBA for each.

    python make_fixtures.py DIR [--sweep]

It needs Pillow, NumPy, cwebp and ImageMagick. --sweep adds 1,500 files with random sizes and options.
"""

import argparse
import hashlib
import io
import random
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

# A name, the picture's kind, its width and height, and cwebp's options, or ImageMagick's for what cwebp lacks.
Case = tuple[str, str, int, int, str]

CASES: list[Case] = [
    ("dot", "photo", 1, 1, "-q 85"),
    ("column", "photo", 2, 35, "-q 85"),
    ("photo", "photo", 83, 67, "-q 85"),
    ("finest", "photo", 32, 32, "-q 100 -m 6"),
    ("coarse", "photo", 97, 50, "-q 5 -f 100 -m 0"),
    ("sharp", "photo", 50, 49, "-q 40 -f 80 -sharpness 6 -segments 1"),
    ("simple-filter", "photo", 65, 47, "-q 30 -nostrong -f 90"),
    ("unfiltered", "shapes16", 48, 33, "-q 60 -f 0"),
    ("partitions", "photo", 20, 150, "partitions=3"),
    ("skipped", "shapes2", 160, 96, "-q 20 -m 1"),
    ("alpha", "translucent", 45, 37, "-q 70 -alpha_filter best"),
    ("alpha-levels", "translucent", 33, 21, "-q 70 -alpha_q 10 -alpha_filter none"),
    ("alpha-plain", "translucent", 17, 9, "-q 70 -alpha_method 0"),
    ("lossless-dot", "photo", 1, 1, "-lossless"),
    ("lossless-photo", "photo", 61, 45, "-lossless -m 6 -q 100"),
    ("lossless-quick", "photo", 30, 21, "-lossless -m 0"),
    ("lossless-alpha", "translucent", 37, 29, "-lossless -exact"),
    ("lossless-mixed", "mixed", 120, 64, "-lossless -m 5"),
    ("palette2", "shapes2", 67, 31, "-lossless"),
    ("palette4", "shapes4", 67, 31, "-lossless"),
    ("palette16", "shapes16", 67, 31, "-lossless"),
    ("palette200", "shapes200", 131, 77, "-lossless"),
]


def shapes(w: int, h: int, colours: int, rng: random.Random) -> Image.Image:
    palette = [tuple(rng.randbytes(3)) for _ in range(colours)]
    picture = Image.new("RGB", (w, h), palette[0])
    draw = ImageDraw.Draw(picture)
    for i in range(8 + colours):
        x, y = rng.randrange(w), rng.randrange(h)
        box = (x, y, x + rng.randint(1, 1 + w // 3), y + rng.randint(1, 1 + h // 3))
        rng.choice([draw.ellipse, draw.rectangle, draw.line])(box, fill=palette[i % colours])
    return picture


def drawn(kind: str, w: int, h: int, rng: random.Random) -> Image.Image:
    if kind.startswith("shapes"):
        return shapes(w, h, int(kind.removeprefix("shapes")), rng)
    y, x = np.mgrid[:h, :w]
    flat = np.asarray(shapes(w, h, 12, rng))
    waves = np.stack([np.sin(x * rng.uniform(-0.4, 0.4) + y * rng.uniform(-0.4, 0.4)) for _ in range(4)], -1)
    noise = np.random.default_rng(rng.getrandbits(32)).normal(size=(h, w, 3)) * (12 * x / w)[..., None]
    pixels = flat + 40 * waves[..., :3] + noise
    if kind == "mixed":
        pixels = np.where((x < w // 3)[..., None], pixels, flat)
    if kind == "translucent":
        pixels = np.dstack([pixels, flat[..., 0] + 100 * waves[..., 3]])
    return Image.fromarray(pixels.clip(0, 255).astype(np.uint8))


def sweep(rng: random.Random) -> Iterator[Case]:
    for i in range(1500):
        kind = rng.choice(["photo", "mixed", "translucent", f"shapes{rng.choice([1, 2, 3, 4, 5, 16, 17, 250])}"])
        w, h = (rng.randint(1, rng.choice([4, 20, 70, 300])) for _ in range(2))
        options = f"-q {rng.randint(0, 100)} -m {rng.randint(0, 6)} "
        if i % 3 == 0:
            options += "-lossless " + rng.choice(["", "-exact", "-near_lossless 40"])
        elif i % 20 == 1:
            options = f"partitions={rng.randint(1, 3)}"
        else:
            options += (
                f"-f {rng.randint(0, 100)} -sharpness {rng.randint(0, 7)} {rng.choice(['-strong', '-nostrong'])} "
                f"-segments {rng.randint(1, 4)} -sns {rng.randint(0, 100)} -alpha_q {rng.choice([20, 100])} "
                f"-alpha_method {rng.randint(0, 1)} -alpha_filter {rng.choice(['none', 'fast', 'best'])}"
            )
        yield f"sweep{i}", kind, w, h, options


def encode(picture: Image.Image, options: str) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        source, result = Path(folder, "in.png"), Path(folder, "out.webp")
        picture.save(source)
        if options.startswith("-"):
            subprocess.run(["cwebp", "-quiet", *options.split(), source, "-o", result], check=True)
        else:  # the slower methods write one partition
            defines = ["-define", "webp:method=2", "-define", f"webp:{options}"]
            subprocess.run(["convert", source, *defines, result], check=True)
        return result.read_bytes()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sweep", action="store_true")
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    lines = []
    for name, kind, w, h, options in [*CASES, *(sweep(random.Random(1)) if args.sweep else [])]:
        data = encode(drawn(kind, w, h, random.Random(name)), options)
        (args.folder / f"{name}.webp").write_bytes(data)
        pixels = Image.open(io.BytesIO(data)).convert("RGBA").tobytes()
        lines.append(f"{name}.webp {hashlib.sha256(pixels).hexdigest()}\n")
    (args.folder / "pixels.txt").write_text("".join(lines))


if __name__ == "__main__":
    main()
