"""The workloads in torchvision's v2 transforms, on uint8 tensors as its decoder gives them."""

import io
import random
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pillow_library
import torch
import torchvision
from inputs import BATCH, MEAN, SIDE, STD, Cell, Inputs, batches
from peer import Library, Workload, Workloads, serve
from PIL import Image, ImageFilter, ImageOps
from torchvision.transforms import InterpolationMode as Mode
from torchvision.transforms import v2
from torchvision.transforms.v2 import functional as f


def decode(file: torch.Tensor) -> torch.Tensor:
    return torchvision.io.decode_image(file, torchvision.io.ImageReadMode.RGB, apply_exif_orientation=True)


def blob(file: bytes) -> torch.Tensor:
    return torch.frombuffer(bytearray(file), dtype=torch.uint8)


def tensor(pixels: Any) -> torch.Tensor:
    """Keeps the channels last in memory, as the decoder does, and as the fastest kernels want them."""
    return torch.from_numpy(pixels).permute(2, 0, 1)


def workload(do: Callable[[Any], Any], items: list[Any], laps: bool = False) -> Workload:
    def picture(x: torch.Tensor) -> Any:
        return (x.float() if x.dtype == torch.bfloat16 else x).permute(1, 2, 0).numpy()

    return Workload(do, items, laps, picture=picture)


def dino(load: Callable[[Any], Any], blur: Callable[[Any], Any], files: list[Any]) -> Workload:
    """Takes tensors, or Pillow's images as DINO's own loader does."""
    tail = v2.Compose([v2.ToImage(), v2.ToDtype(torch.float32), v2.Normalize(MEAN, STD, inplace=True)])
    jitter = v2.RandomApply([v2.ColorJitter(0.4, 0.4, 0.2, 0.1)], 0.8)

    def crop(side: int, scale: tuple[float, float], blurred: float, *more: Any) -> v2.Compose:
        start = [v2.RandomResizedCrop(side, scale, interpolation=Mode.BICUBIC), v2.RandomHorizontalFlip()]
        return v2.Compose([*start, jitter, v2.RandomGrayscale(0.2), v2.RandomApply([blur], blurred), *more, tail])

    large = [crop(SIDE, (0.4, 1), 1), crop(SIDE, (0.4, 1), 0.1, v2.RandomSolarize(128, 0.2))]
    small = crop(96, (0.05, 0.4), 0.5)
    globals_, locals_ = torch.empty(BATCH, 2, 3, SIDE, SIDE), torch.empty(BATCH, 8, 3, 96, 96)

    def do(file: Any) -> torch.Tensor:
        photo, row = load(file), random.randrange(BATCH)
        for dst, transform in zip([*globals_[row], *locals_[row]], large + [small] * 8, strict=True):
            dst.copy_(transform(photo))
        return globals_[row, 0]

    return workload(do, files)


def pillow_rows(inputs: Inputs) -> Workloads:
    def blur(photo: Image.Image) -> Image.Image:
        return photo.filter(ImageFilter.GaussianBlur(random.uniform(0.1, 2)))

    return {"dino_jpeg": dino(lambda file: Image.open(io.BytesIO(file)).convert("RGB"), blur, inputs.jpegs)}


def evaluate(load: Callable[[Any], Any], files: list[Any], *convert: Any) -> Workload:
    """Takes tensors, or Pillow's images and the transform that converts those."""
    tail = [v2.ToDtype(torch.float32), v2.Normalize(MEAN, STD, inplace=True)]
    transform = v2.Compose([v2.Resize(256), v2.CenterCrop(SIDE), *convert, *tail])
    batch = torch.empty(BATCH, 3, SIDE, SIDE)
    return workload(lambda file: batch[random.randrange(BATCH)].copy_(transform(load(file))), files, laps=True)


def evaluate_tensors(files: list[bytes]) -> Workload:
    return evaluate(decode, [blob(file) for file in files])


def evaluate_on_pillow(files: list[bytes]) -> Workload:
    def load(file: bytes) -> Image.Image:
        image = Image.open(io.BytesIO(file))
        ImageOps.exif_transpose(image, in_place=True)
        return image if image.mode == "RGB" else image.convert("RGB")

    return evaluate(load, files, v2.ToImage())


def decode_all(files: list[bytes]) -> Workload | None:
    if files[0].startswith((b"II", b"MM", b"BM")):  # it reads neither TIFF nor BMP
        return None
    return workload(decode, [blob(file) for file in files], laps=True)


def pipelines(inputs: Inputs) -> Workloads:
    blobs = [blob(file) for file in inputs.jpegs]
    photos = [decode(b) for b in blobs]
    tail = v2.Compose([v2.ToDtype(torch.float32), v2.Normalize(MEAN, STD, inplace=True)])
    train = v2.Compose([v2.RandomResizedCrop(SIDE), v2.RandomHorizontalFlip(), tail])
    deit = v2.Compose(
        [
            v2.RandomResizedCrop(SIDE, interpolation=Mode.BICUBIC),
            v2.RandomHorizontalFlip(),
            # timm's policy takes each of its two changes half of the time, so one on average.
            v2.RandAugment(1, 27, interpolation=Mode.BILINEAR),
            tail,
            v2.RandomErasing(0.25, value="random", inplace=True),
        ]
    )
    keras = v2.Compose(
        [
            v2.Resize([SIDE, SIDE], antialias=False),
            v2.RandomHorizontalFlip(),
            v2.RandomRotation(36, Mode.BILINEAR),
            v2.ColorJitter(contrast=0.2),
            v2.ToDtype(torch.float32, scale=True),
        ]
    )
    mix = v2.RandomChoice([v2.MixUp(alpha=0.8, num_classes=1000), v2.CutMix(alpha=1.0, num_classes=1000)])
    batch, labels = torch.empty(BATCH, 3, SIDE, SIDE), torch.arange(BATCH)

    def put(x: torch.Tensor) -> torch.Tensor:
        return batch[random.randrange(BATCH)].copy_(x)

    def deit_batch(some: list[torch.Tensor]) -> torch.Tensor:
        for row, p in zip(batch, some, strict=True):
            row.copy_(deit(p))
        return mix(batch, labels)[0][0]

    return {
        "normalize": workload(tail, [tensor(p) for p in inputs.small]),
        "keras": workload(lambda p: put(keras(p)), photos, laps=True),
        "train": workload(lambda p: put(train(p)), photos, laps=True),
        "deit": Workload(deit_batch, batches(photos), laps=True, images=BATCH),
        "train_jpeg": workload(lambda b: put(train(decode(b))), blobs, laps=True),
        "dino_jpeg": dino(decode, v2.GaussianBlur(9, (0.1, 2)), blobs),
    }


def ops(vga: list[torch.Tensor]) -> Workloads:
    size, jitter = [SIDE, SIDE], v2.ScaleJitter((512, 512))
    single: dict[str, Any] = {
        "flip": f.horizontal_flip,
        "resize_nearest": lambda p: f.resize(p, size, Mode.NEAREST_EXACT),
        "resize_bilinear": lambda p: f.resize(p, size, antialias=False),
        "resize_antialias": lambda p: f.resize(p, size),
        "resize_bicubic": lambda p: f.resize(p, size, Mode.BICUBIC, antialias=False),
        "resize_bicubic_antialias": lambda p: f.resize(p, size, Mode.BICUBIC),
        "crop_and_resize": lambda p: f.resized_crop(p, 50, 100, 350, 400, size, antialias=False),
        "pad": lambda p: f.pad(p, [0, 80]),
        "scale_jitter": lambda p: f.crop(jitter(p), 0, 0, 512, 512),
        "rotate": lambda p: f.rotate(p, 17, Mode.BILINEAR),
        "rotate_expand": lambda p: f.rotate(p, 17, Mode.BILINEAR, expand=True),
        "crop_and_resize_fill": lambda p: f.resized_crop(p, -50, 300, 400, 400, size, antialias=False),
        "elastic": v2.ElasticTransform(),
        "brightness": lambda p: f.adjust_brightness(p, 1.2),
        "contrast_gray": lambda p: f.adjust_contrast(p, 1.2),
        "saturation_gray": lambda p: f.adjust_saturation(p, 1.2),
        "hue": lambda p: f.adjust_hue(p, 0.1),
        "gamma": lambda p: f.adjust_gamma(p, 1.2),
        "grayscale": f.rgb_to_grayscale,
        "invert": f.invert,
        "solarize": lambda p: f.solarize(p, 128),
        "posterize": lambda p: f.posterize(p, 4),
        "equalize": f.equalize,
        "autocontrast": f.autocontrast,
        "sharpness": lambda p: f.adjust_sharpness(p, 1.2),
        "gaussian_blur": lambda p: f.gaussian_blur(p, [9, 9], [1.5, 1.5]),
        "erase": lambda p: f.erase(p, 100, 200, 200, 250, torch.tensor(0)),
        "color_jitter": v2.ColorJitter(0.4, 0.4, 0.4, 0.1),
        "rand_augment": v2.RandAugment(),
        "trivial_augment": v2.TrivialAugmentWide(),
    }
    return {name: workload(op, vga) for name, op in single.items()}


def rows(inputs: Inputs) -> Workloads:
    return pipelines(inputs) | ops([tensor(p) for p in inputs.vga])


def store(c: Cell) -> Callable[[torch.Tensor], torch.Tensor]:
    order = torch.channels_last if c.layout == "nhwc" else torch.contiguous_format
    dst = torch.empty(1, c.channels, *c.size, dtype=getattr(torch, c.store), memory_format=order)[0]
    return dst.copy_ if c.store == "uint8" else lambda p: dst.copy_(p).mul_(1 / 127.5).sub_(1)


def cell(inputs: Inputs, c: Cell) -> Workload | None:
    """Leaves out warps and filters, in which it is several times slower than OpenCV."""
    modes = {"nearest": Mode.NEAREST_EXACT, "bilinear": Mode.BILINEAR, "bicubic": Mode.BICUBIC}
    if c.op == "decode":
        return workload(torchvision.io.decode_image, [blob(Path(c.path).read_bytes())])
    if c.mask:
        return None
    if c.op == "resize" and c.method in modes:
        return workload(lambda p: f.resize(p, c.out, modes[c.method], None, c.antialias), [tensor(inputs.pixels(c))])
    if c.op == "flip":
        return workload(f.horizontal_flip, [tensor(inputs.pixels(c))])
    if c.op == "store" and ("float" in c.store or c.store == c.dtype):  # its casts neither round nor clamp
        return workload(store(c), [tensor(inputs.pixels(c))])
    return None


if __name__ == "__main__":
    torch.set_num_threads(1)
    version = torchvision.__version__
    serve(
        {
            "torchvision": Library(version, rows, cell, {"decode": decode_all, "eval": evaluate_tensors}),
            "torchvision on Pillow": Library(version, pillow_rows, on_files={"eval": evaluate_on_pillow}),
            "Pillow": pillow_library.LIBRARY,
        }
    )
