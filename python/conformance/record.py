"""Records transformers' answers for the Go tests of package recipe, which then need no Python.

    python python/conformance/record.py recipe/testdata/models.jsonl [SIZES]

A line has a config, and either digests of its arrays or SIZES images' sizes before and after its steps.
"""

from __future__ import annotations

import functools
import hashlib
import importlib
import itertools
import json
import math
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from random import Random
from typing import Any

import configs
import numpy as np
from configs import Config
from PIL import Image
from reference import expect, load, save

Rule = Callable[[int, int], Any]


def pattern(height: int, width: int) -> Image.Image:
    """Returns the picture that the Go test draws too."""
    y, x, channel = np.ogrid[:height, :width, :3]
    return Image.fromarray(((x * x + 3 * x * y + 7 * y + 85 * channel) % 256).astype(np.uint8))


def arrays(config: Config, backend: str) -> Config | None:
    with tempfile.TemporaryDirectory() as folder:
        reference = load(save(config, Path(folder)), backend)
    for sizes in ([(53, 37), (90, 201)], [(90, 201)]):  # not every config can join two
        if want := expect(reference, [pattern(*size) for size in sizes]):
            digests = {
                name: f"{a.dtype} {list(a.shape)} {hashlib.sha256(a.tobytes()).hexdigest()[:12]}"
                for name, a in want.items()
            }
            return {"config": config, "backend": backend, "images": sizes, "arrays": digests}
    return None


def array_lines() -> Iterator[Config]:
    """Yields each class's defaults, a variant for each family, and some of timm's configs."""
    r = Random(0)
    backends = itertools.cycle(["", "pil"])
    for name in configs.CLASSES:
        if name != "DINOv3ViTImageProcessor" and (line := arrays(configs.default(name), next(backends))):
            yield line
    for (_, names), backend in itertools.product(configs.FAMILIES, ["torchvision", "pil"]):
        name = names.split()[0] + "ImageProcessor"
        yield next(filter(None, (arrays(configs.variant(name, r), backend) for _ in range(100))))
    for mode, width in itertools.product(["center", "squash", "border"], [64, 45]):
        keys = {"input_size": [3, 64, width], "crop_mode": mode, "crop_pct": 0.9}
        yield from filter(None, [arrays({"architecture": "resnet18", "num_classes": 2, "pretrained_cfg": keys}, "")])


def module(model: str) -> Any:
    return importlib.import_module(f"transformers.models.{model}.image_processing_{model}")


def blank(height: int, width: int) -> Any:
    return np.broadcast_to(np.uint8(0), (3, height, width))


def rules() -> Iterator[tuple[str, Config, Rule]]:
    """Yields a class, some of its keys, and its own function from an image's size to the resized one."""
    shared, first = importlib.import_module("transformers.image_transforms"), "channels_first"
    utils, images = (importlib.import_module("transformers." + m) for m in ("image_processing_utils", "image_utils"))

    def idefics(h: int, w: int) -> Any:
        processor = module("idefics3").Idefics3ImageProcessor()
        processor.resize = lambda _, size, **__: (size.height, size.width)
        h, w = module("idefics3").get_resize_output_image_size(blank(h, w), 1456)
        return processor.resize_for_vision_encoder(importlib.import_module("torch").empty(0, h, w), 364)

    def internvl(h: int, w: int) -> Any:
        columns, rows = module("got_ocr2").get_optimal_tiled_canvas((h, w), (384, 384), 1, 12)
        return rows * 384, columns * 384

    def dpt(h: int, w: int) -> Any:
        size = module("dpt").get_resize_output_image_size(blank(h, w), (518, 518), True, 14)
        return size.height, size.width

    canvases = [[336, 672], [672, 336], [672, 672], [1008, 336], [336, 1008]]
    yield (
        "CLIP",
        {"do_center_crop": False},
        lambda h, w: shared.get_resize_output_image_size(blank(h, w), 224, False, None, first),
    )
    yield "Detr", {}, lambda h, w: shared.get_size_with_aspect_ratio((h, w), 800, 1333)
    yield "PI0", {"do_pad": False}, lambda h, w: images.get_image_size_for_max_height_width((h, w), 224, 224)
    yield "Sam", {"do_pad": False}, lambda h, w: module("sam").SamImageProcessor()._get_preprocess_shape((h, w), 1024)
    yield "DPT", {"size": 518, "keep_aspect_ratio": True, "ensure_multiple_of": 14}, dpt
    yield "Pixtral", {}, lambda h, w: module("pixtral").get_resize_output_image_size(blank(h, w), 1024, 16, first)
    yield "Qwen2VL", {}, module("qwen2_vl").smart_resize
    yield "Siglip2", {}, lambda h, w: module("siglip2").get_image_size_for_max_num_patches(h, w, 16, 256)
    yield "Gemma4", {}, lambda h, w: module("gemma4").get_aspect_ratio_preserving_size(h, w, 16, 2520, 3)
    yield "LlavaNext", {}, lambda h, w: utils.select_best_resolution((h, w), canvases)
    yield "GotOcr2", {"crop_to_patches": True}, internvl
    yield "Idefics3", {}, idefics
    yield "Mllama", {"size": 560}, lambda h, w: module("mllama").get_optimal_tiled_canvas(h, w, 4, 560)


def configs_and_rules() -> Iterator[tuple[Config, Rule]]:
    for name, keys, rule in rules():
        yield configs.default(name + "ImageProcessor") | keys, rule
    # timm always crops what these two rules leave, so a recipe of the one step stands for its config.
    resize = importlib.import_module("timm.data.transforms").ResizeKeepRatio
    for key, longest in ("within", 1), ("cover", 0):
        step = {"resize_to_fit": {key: [248, 213], "rounding": "half_even"}}
        yield {"version": 2, "steps": [step]}, functools.partial(timm_size, resize, longest)


def timm_size(resize: Any, longest: int, h: int, w: int) -> Any:
    return resize.get_params(importlib.import_module("torch").empty(0, h, w), (248, 213), longest)


def source_sizes(r: Random) -> Iterator[tuple[int, int]]:
    """Yields sizes of every scale and shape, half of them round, where the rules' ties are."""
    while True:
        unit = r.choice([1, 1, 1, 1, 7, 16, 56, 100])
        h, w = (unit * int(math.exp(r.uniform(0, math.log(8000 / unit)))) for _ in range(2))
        yield h, w


def size_lines(count: int) -> Iterator[Config]:
    for seed, (config, rule) in enumerate(configs_and_rules()):
        sizes: list[list[int]] = []
        for h, w in source_sizes(Random(seed)):
            try:
                after = [int(side) for side in rule(h, w)]
            except ValueError:  # too thin for it
                continue
            if 1 <= min(after) and max(after) <= 1 << 16:
                sizes.append([h, w, *after])
            if len(sizes) == count:
                break
        yield {"config": config, "sizes": sizes}


def main(out: str, sizes: str = "20") -> None:
    lines = itertools.chain(array_lines(), size_lines(int(sizes)))
    Path(out).write_text("".join(json.dumps(line, separators=(",", ":")) + "\n" for line in lines))


if __name__ == "__main__":
    main(*sys.argv[1:])
