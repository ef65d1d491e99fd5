"""Writes formats/: small files from Pillow and ImageMagick, and their pixels.

pixels.txt has a line for each file: its name, height, width, and the SHA-256 of
its upright RGBA pixels. Those are Pillow's reading, except where Pillow cannot
read the file or cuts it short: there they are the picture that was saved.
"""

import hashlib
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageOps

OUT = Path(__file__).resolve().parent / "formats"
HEIGHT, WIDTH = 19, 21
TILES = "-define tiff:tile-geometry=16x16"
# Less than half an 8-bit level, so that a sample's two bytes differ.
DEEP = "-depth 16 -channel RGB -evaluate add 100 +channel"


def draw() -> Image.Image:
    y, x = np.mgrid[:HEIGHT, :WIDTH]
    noise = np.random.default_rng(1).integers(0, 40, x.shape)
    alpha = np.clip(9 * x + 11 * y - 60, 0, 255)
    planes = [12 * x, 10 * y + noise, 230 * ((x // 4 + y // 3) % 2), alpha]
    return Image.fromarray(np.dstack(planes).astype(np.uint8))


def describe(name: str, picture: Image.Image | None = None) -> str:
    picture = picture or ImageOps.exif_transpose(Image.open(OUT / name))
    digest = hashlib.sha256(picture.convert("RGBA").tobytes()).hexdigest()
    return f"{name} {picture.height} {picture.width} {digest}\n"


def pillow(name: str, picture: Image.Image, **options: Any) -> str:
    picture.save(OUT / name, **options)
    return describe(name)


def magick(name: str, picture: Image.Image, options: str, same: bool = False) -> str:
    with tempfile.NamedTemporaryFile(suffix=".png") as source:
        picture.save(source.name)
        command = ["convert", source.name, "-strip", *options.split(), str(OUT / name)]
        subprocess.run(command, check=True)
    return describe(name, picture if same else None)


def write_numbers() -> None:
    """Each file holds 7.25 x - 300 y; the integers hold four times that."""
    y, x = np.mgrid[:HEIGHT, :WIDTH]
    values = 7.25 * x - 300 * y
    floats = Image.fromarray(values.astype(np.float32))
    floats.save(OUT / "float.tif")
    for predictor in 2, 3:
        name = f"float-predictor{predictor}.tif"
        floats.save(OUT / name, compression="tiff_lzw", tiffinfo={317: predictor})
    integers = Image.fromarray((4 * values).astype(np.int32))
    integers.save(OUT / "int32.tif", compression="tiff_adobe_deflate")
    # ImageMagick's floats run from 0 to 1.
    real = f"-define quantum:format=floating-point -compress zip {TILES}"
    for name, options in {
        "float16-planar.tif": "-depth 16 -interlace plane",
        "float32-rgb.tif": "-depth 32 -define tiff:predictor=3",
        "float64-msb.tif": "-depth 64 -define tiff:endian=msb -define tiff:predictor=1",
    }.items():
        command = ["convert", str(OUT / "rgb.bmp"), "-strip", *real.split()]
        subprocess.run([*command, *options.split(), str(OUT / name)], check=True)


def main() -> None:
    rgba = draw()
    rgb, gray_alpha = rgba.convert("RGB"), rgba.convert("LA")
    gray, bilevel, few = rgb.convert("L"), rgb.convert("1"), rgb.quantize(13)
    placed = Image.new("RGBA", (30, 28))
    placed.paste(rgba, (6, 4))
    frames = {"save_all": True, "append_images": [placed.rotate(90)]}
    turned = Image.Exif()
    turned[274] = 6
    lines = [
        pillow("bilevel.png", bilevel),
        pillow("gray-alpha.png", gray_alpha),
        pillow("gray-key.png", gray, transparency=gray.getpixel((3, 3))),
        pillow("rgb-key.png", rgb, transparency=rgb.getpixel((3, 3))),
        pillow("palette-alpha.png", rgba.quantize(13)),
        pillow("animated.png", placed, **frames),
        magick("interlaced-2bit.png", gray, "-depth 2 -interlace png"),
        magick("interlaced-16bit.png", rgba, f"{DEEP} -interlace png", same=True),
        pillow("lossy.webp", rgb),
        pillow("lossy-even.webp", rgb.crop((0, 0, 18, 16))),
        pillow("lossy-alpha.webp", rgba),
        pillow("lossless.webp", rgba, lossless=True),
        pillow("animated.webp", placed, **frames),
        pillow("turned.webp", rgb, exif=turned),
        magick("plain-alpha.webp", rgba, "-define webp:alpha-compression=0"),
        pillow("transparent.gif", few, transparency=3),
        pillow("animated.gif", placed, **frames),
        magick("interlaced.gif", few, "-interlace gif"),
        magick("small-frame.gif", few, "-repage 30x28+5+4"),
        magick("overhanging.gif", few, "-repage 22x20+5+4"),
        pillow("bilevel.bmp", bilevel),
        pillow("rgb.bmp", rgb),
        pillow("unused-alpha.bmp", rgba),
        magick("alpha.bmp", rgba, ""),
        magick("rgb565.bmp", rgb, "-define bmp:subtype=RGB565"),
        magick("4bit.bmp", few, "-type palette -compress none"),
        magick("os2.bmp", few, "-type palette -define bmp:format=bmp2"),
        magick("rle8.bmp", rgb.quantize(40), "-type palette -compress rle"),
        pillow("group3.tif", bilevel, compression="group3"),
        pillow("group3-2d-padded.tif", bilevel, compression="group3", tiffinfo={292: 5}),
        pillow("cmyk.tif", rgb.convert("CMYK"), compression="packbits"),
        pillow("gray-alpha.tif", gray_alpha, compression="tiff_lzw"),
        pillow("palette-alpha.tif", rgba.convert("PA")),
        pillow("turned.tif", rgb, exif=turned),
        magick("group4.tif", bilevel, "-compress group4 -define tiff:fill-order=lsb"),
        magick("4bit.tif", few, "-type palette -compress lzw"),
        magick("white-is-zero.tif", gray, "-define quantum:polarity=min-is-white"),
        magick("tiled.tif", rgb, f"-compress zip {TILES}"),
        magick("planar.tif", rgba, f"-compress lzw -interlace plane {TILES}"),
        magick("premultiplied.tif", rgba, "-define tiff:alpha=associated"),
        magick("spare-sample.tif", rgba, "-define tiff:alpha=unspecified", same=True),
        magick("16bit.tif", rgba, f"{DEEP} -compress zip", same=True),
        magick("16bit-msb.tif", gray, f"{DEEP} -define tiff:endian=msb", same=True),
    ]
    (OUT / "pixels.txt").write_text("".join(sorted(lines)))
    write_numbers()


if __name__ == "__main__":
    main()
