"""Makes seeded configs for every image processor that fixpix has a recipe for."""

from __future__ import annotations

from collections.abc import Callable
from random import Random
from typing import Any

Config = dict[str, Any]
Draw = Callable[[Random], Config]

LANCZOS, BOX, HAMMING = 1, 4, 5


def side(r: Random) -> int:
    return r.randint(17, 120)


def exact(r: Random) -> Config:
    return {"height": side(r), "width": side(r)}


def sometimes(r: Random, **keys: Any) -> Config:
    """Leaves some keys out, so that the class's defaults show."""
    return {key: value for key, value in keys.items() if r.random() < 0.7}


def switch(r: Random, on: float = 0.5) -> bool:
    return r.random() < on


def colours(r: Random) -> Config:
    def channels(low: float, high: float) -> float | list[float]:
        values = [round(r.uniform(low, high), r.choice([2, 8])) for _ in range(3)]
        return values if switch(r, 0.8) else values[0]

    return sometimes(
        r,
        resample=r.choice([0, LANCZOS, 2, 2, 3, 3, BOX, HAMMING]),
        do_rescale=switch(r, 0.85),
        rescale_factor=r.choice([1 / 255, 1 / 255, 1 / 127.5, 1 / 256, r.uniform(0.003, 0.01)]),
        do_normalize=switch(r, 0.8),
    ) | {"image_mean": channels(0, 1), "image_std": channels(0.1, 1)}


def any_size(r: Random) -> Any:
    short = side(r)
    return r.choice(
        [
            short,
            [side(r), side(r)],
            exact(r),
            {"shortest_edge": short},
            {"shortest_edge": short, "longest_edge": short + r.randint(0, 90)},
            {"max_height": side(r), "max_width": side(r)},
        ]
    )


def crop(r: Random) -> Config:
    return sometimes(r, do_center_crop=switch(r)) | {"crop_size": r.choice([side(r), exact(r)])}


def pad(r: Random) -> Config:
    return sometimes(r, do_pad=switch(r, 0.7), pad_size=r.choice([None, {"height": 260, "width": 271}]))


def plain(r: Random) -> Config:
    return {"size": any_size(r)} | sometimes(r, do_resize=switch(r, 0.9)) | crop(r) | pad(r)


def having(**draws: Callable[[Random], Any]) -> Draw:
    return lambda r: plain(r) | {key: draw(r) for key, draw in draws.items()}


def share(r: Random) -> float:
    return r.choice([0.875, 0.9, 1.0, r.uniform(0.5, 1.2)])


def detr(r: Random) -> Config:
    if switch(r, 0.3):
        return {"size": side(r), "max_size": 130} | sometimes(r, pad_and_return_pixel_mask=switch(r))
    return plain(r)


def sam(r: Random) -> Config:
    return {"size": {"longest_edge": side(r)}, "do_pad": switch(r, 0.8), "pad_size": {"height": 128, "width": 121}}


def dpt(r: Random) -> Config:
    keys = {"size": r.choice([side(r), exact(r)]), "do_resize": switch(r, 0.9), "keep_aspect_ratio": switch(r)}
    return keys | crop(r) | {"ensure_multiple_of": r.choice([1, 7, 15]), "do_pad": switch(r), "size_divisor": side(r)}


def pixtral(r: Random) -> Config:
    patch = r.randint(5, 16)
    size = r.choice([side(r), exact(r), {"longest_edge": side(r)}])
    return {"size": size, "patch_size": r.choice([patch, {"height": patch, "width": patch}])}


def naflex(r: Random) -> Config:
    return {"patch_size": r.randint(2, 16), "max_num_patches": r.randint(1, 300)}


def gemma4(r: Random) -> Config:
    keys = {"patch_size": r.randint(2, 8), "max_soft_tokens": r.choice([70, 140, 280])}
    return keys | {"pooling_kernel_size": r.randint(1, 3), "resample": r.choice([2, 3])}


def ernie(r: Random) -> Config:
    size = {"shortest_edge": r.randint(100, 9000), "longest_edge": r.randint(9000, 60000)}
    return {
        "size": size,
        "patch_size": r.randint(2, 16),
        "merge_size": r.randint(1, 3),
        "temporal_patch_size": r.randint(1, 3),
    }


def qwen(r: Random) -> Config:
    return ernie(r) | sometimes(r, min_pixels=r.randint(100, 9000), max_pixels=r.randint(9000, 60000))


def llava_next(r: Random) -> Config:
    tile = side(r)
    canvases = [[tile * r.randint(1, 4), tile * r.randint(1, 4)] for _ in range(r.randint(1, 6))]
    size = r.choice([tile, {"shortest_edge": tile}, {"height": tile, "width": tile}])
    return {"size": size, "crop_size": tile, "image_grid_pinpoints": canvases} | sometimes(r, do_center_crop=switch(r))


def internvl(r: Random) -> Config:
    least = r.randint(1, 3)
    return {
        "size": exact(r),
        "crop_to_patches": switch(r, 0.8),
        "min_patches": least,
        "max_patches": least + r.randint(0, 9),
    }


def idefics(r: Random) -> Config:
    size = r.choice([{"longest_edge": r.randint(20, 300)}, {"longest_edge": r.randint(20, 300)}, exact(r)])
    keys = {"size": size, "max_image_size": {"longest_edge": r.randint(64, 120)}}
    return keys | sometimes(r, do_image_splitting=switch(r, 0.7), do_pad=switch(r, 0.7), do_resize=switch(r, 0.8))


def mllama(r: Random) -> Config:
    return {"size": side(r), "max_image_tiles": r.randint(1, 9)}


FAMILIES: list[tuple[Draw, str]] = [
    (plain, "Beit Bit Blip ChineseCLIP CLIP DeiT DINOv3ViT Gemma3 Levit MobileNetV1 MobileNetV2 PI0 PPChart2Table Pvt"),
    (plain, "RTDetr Sam2 Sam3 Segformer Siglip Tipsv2 Tipsv2Dpt ViT"),
    (having(rescale=switch), "OwlViT"),
    (having(apply_ocr=lambda _: False, do_center_crop=lambda _: False), "LayoutLMv3"),
    (having(do_pad=lambda _: False), "Llava"),
    (having(do_flip_channel_order=switch), "MobileViT"),
    (having(rescale_offset=switch, include_top=switch), "EfficientNet"),
    (having(crop_pct=share, size=lambda r: r.choice([side(r), side(r), 390])), "ConvNext"),
    (having(crop_pct=share), "PoolFormer"),
    (detr, "ConditionalDetr DeformableDetr Detr GroundingDino"),
    (sam, "Sam"),
    (dpt, "CHMv2 DPT"),
    (pixtral, "Pixtral"),
    (naflex, "Siglip2"),
    (gemma4, "Gemma4"),
    (qwen, "CohereCompass Qwen2VL"),
    (ernie, "Ernie4_5_VLMoe"),
    (llava_next, "LlavaNext"),
    (internvl, "GotOcr2"),
    (idefics, "Idefics3 SmolVLM"),
    (mllama, "Mllama"),
]
CLASSES = {name + "ImageProcessor": draw for draw, names in FAMILIES for name in names.split()}

# Without these keys, a class's defaults have no recipe.
NEEDED: dict[str, Config] = {
    "LayoutLMv3ImageProcessor": {"apply_ocr": False},
    "LlavaNextImageProcessor": {"size": 336, "crop_size": 336},
}


def default(name: str) -> Config:
    return {"image_processor_type": name} | NEEDED.get(name, {})


def variant(name: str, r: Random) -> Config:
    return {"image_processor_type": name} | colours(r) | CLASSES[name](r)


def timm(r: Random) -> Config:
    height = side(r)
    keys = sometimes(
        r,
        interpolation=r.choice(["nearest", "bilinear", "bicubic", "lanczos", "box", "hamming"]),
        crop_mode=r.choice(["center", "squash", "border", "border"]),
        crop_pct=share(r),
        mean=[r.random() for _ in range(3)],
        std=[r.uniform(0.1, 1) for _ in range(3)],
    )
    return {
        "architecture": "resnet18",
        "num_classes": 2,
        "pretrained_cfg": keys | {"input_size": [3, height, r.choice([height, side(r)])]},
    }
