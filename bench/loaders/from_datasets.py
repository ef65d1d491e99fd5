"""Times fixpix's loader and PyTorch's DataLoader in turn, on one Hugging Face data set and on all cores.

    PYTHON bench/loaders/from_datasets.py PHOTOS

PHOTOS is a folder of JPEG files. PYTHON has fixpix, datasets and torchvision.
"""

import itertools
import os
import sys
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path
from statistics import median
from typing import Any

import datasets
import torch
from torchvision import io
from torchvision.transforms import v2

import fixpix

BATCH, STEPS, ROUNDS = 32, 24, 3

augment = v2.Compose(
    [
        v2.RandomResizedCrop(224),
        v2.RandomHorizontalFlip(),
        v2.ToImage(),
        v2.ToDtype(torch.float32, scale=True),
        v2.Normalize((0.485, 0.456, 0.406), (0.229, 0.224, 0.225), inplace=True),
    ]
)


def with_pillow(batch: dict[str, Any]) -> dict[str, Any]:
    return {**batch, "image": [augment(image.convert("RGB")) for image in batch["image"]]}


def with_torchvision(batch: dict[str, Any]) -> dict[str, Any]:
    files = (torch.frombuffer(bytearray(image["bytes"]), dtype=torch.uint8) for image in batch["image"])
    return {**batch, "image": [augment(io.decode_image(file, io.ImageReadMode.RGB)) for file in files]}


def data_loader(data: datasets.Dataset) -> Iterable[Any]:
    cores = len(os.sched_getaffinity(0))
    return torch.utils.data.DataLoader(
        data, BATCH, shuffle=True, num_workers=cores, persistent_workers=True, multiprocessing_context="fork"
    )


def rate(loader: Iterable[Any]) -> float:
    """Returns an epoch's images a second."""
    start = time.perf_counter()
    return sum(len(batch["image"]) for batch in loader) / (time.perf_counter() - start)


def main(photos: Path, scratch: Path) -> None:
    datasets.disable_progress_bars()
    files = [path.read_bytes() for path in sorted(photos.rglob("*")) if path.suffix.lower() in (".jpg", ".jpeg")]
    files = list(itertools.islice(itertools.cycle(files), BATCH * STEPS))
    features = datasets.Features({"image": datasets.Image(), "label": datasets.ClassLabel(names=["all"])})
    datasets.Dataset.from_dict({"image": files, "label": [0] * len(files)}, features).save_to_disk(scratch / "data")
    data = datasets.load_from_disk(scratch / "data")
    (scratch / "all").mkdir()
    for i, file in enumerate(files):
        (scratch / "all" / f"{i}.jpg").write_bytes(file)

    undecoded = data.cast_column("image", datasets.Image(decode=False))
    loaders = {
        "DataLoader, Pillow": data_loader(data.with_transform(with_pillow)),
        "DataLoader, decode_image": data_loader(undecoded.with_transform(with_torchvision)),
        "fixpix": fixpix.Loader("imagenet-train", data, batch_size=BATCH, shuffle=True),
        "fixpix, from a folder": fixpix.Loader("imagenet-train", scratch / "all", batch_size=BATCH, shuffle=True),
    }
    rounds = [{name: rate(loader) for name, loader in loaders.items()} for _ in range(ROUNDS)]
    print("| loader | images/s | fixpix's ratio |\n| --- | --: | --: |")
    for name in loaders:
        ratio = median(rates["fixpix"] / rates[name] for rates in rounds)
        print(f"| {name} | {median(rates[name] for rates in rounds):,.0f} | {ratio:.2f}x |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(sys.argv[1]), Path(folder))
