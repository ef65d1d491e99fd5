"""Holds boxes' masks against pycocotools, and scores ground truth that has been through a recipe and back.

    python python/conformance/coco.py [--seed N] [COCO_FOLDER]

It generates annotations, and also takes a folder with val2017 and annotations. It needs pycocotools.
"""

from __future__ import annotations

import argparse
import contextlib
import io
import json
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from pycocotools import mask as rle
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

import fixpix

Array = NDArray[Any]

SIDE = 112
IDS = [{"name": name, "dtype": "int64"} for name in ("annotation_id", "category_id")]
IMAGE_ID = [{"name": "image_id", "dtype": "int64"}]
LETTERBOX = [{"letterbox": {"size": [640, 640]}}]

# Steps that NumPy can do to a mask exactly.
EXACT: dict[str, tuple[list[Any], Callable[[Array], Array]]] = {
    "crop": ([{"crop_to_bounding_box": {"top": 20, "left": 30, "size": [150, 160]}}], lambda m: m[20:170, 30:190]),
    "flip, turn and crop": (
        ["flip", {"rot90": {"k": 1}}, {"crop_to_bounding_box": {"top": 40, "left": 0, "size": [140, 180]}}],
        lambda m: np.rot90(m[:, ::-1])[40:180, :180],
    ),
}
# Steps that are one matrix, with nothing cut off on the way.
RESAMPLING: dict[str, list[Any]] = {
    "letterbox": LETTERBOX,
    "scale jitter": [{"scale_jitter": {"size": [512, 512]}}, "random_flip"],
    "rotation": [{"resize": {"size": [400, 400]}}, {"rotate": {"degrees": 25}}],
}


def generate(folder: Path, seed: int) -> Path:
    """Writes overlapping objects: polygons in one or two parts, and run lengths of both kinds."""
    random, images, annotations = np.random.default_rng(seed), [], []
    for image in range(1, 21):
        h, w = random.integers(200, 400, 2).tolist()
        Image.new("RGB", (w, h)).save(folder / f"{image}.png")
        images.append({"id": image, "file_name": f"{image}.png", "height": h, "width": w})
        for k in range(6):
            polygons = []
            for _ in range(1 + k % 2):
                angles, radii = np.sort(random.uniform(0, 2 * np.pi, 12)), random.uniform(10, 90, 12)
                points = random.uniform(0, [w, h]) + (radii * [np.cos(angles), np.sin(angles)]).T
                polygons.append(points.clip(0, [w, h]).round(2).ravel().tolist())
            runs = rle.merge(rle.frPyObjects(polygons, h, w))
            edges = np.flatnonzero(np.diff(rle.decode(runs).ravel("F"), prepend=0, append=2))
            listed = {"size": [h, w], "counts": np.diff(edges, prepend=0).tolist()}
            shape = {4: {"size": [h, w], "counts": runs["counts"].decode()}, 5: listed}.get(k, polygons)
            own = {"id": 10 * image + k, "image_id": image, "category_id": (1, 13, 90)[k % 3], "iscrowd": int(k == 5)}
            if area := int(rle.area(runs)):
                annotations.append({**own, "segmentation": shape, "bbox": rle.toBbox(runs).tolist(), "area": area})
    categories = [{"id": c, "name": f"class {c}"} for c in (90, 1, 13)]
    file = folder / "generated.json"
    file.write_text(json.dumps({"info": {}, "images": images, "annotations": annotations, "categories": categories}))
    return file


def bilinear(mask: Array, x: Array, y: Array) -> Array:
    """Returns a mask's values at some points, where pixel i covers [i, i+1)."""
    h, w = mask.shape
    inside = (x >= 0) & (x <= w) & (y >= 0) & (y <= h)
    x, y = (x - 0.5).clip(0, w - 1), (y - 0.5).clip(0, h - 1)
    left, top = x.astype(int), y.astype(int)
    right, bottom, across, down = np.minimum(left + 1, w - 1), np.minimum(top + 1, h - 1), x - left, y - top
    upper, lower = (mask[row, left] * (1 - across) + mask[row, right] * across for row in (top, bottom))
    return np.asarray((upper * (1 - down) + lower * down) * inside)


def mapped(matrix: Array, x: Array, y: Array) -> tuple[Array, Array]:
    u, v, w = (row[0] * x + row[1] * y + row[2] for row in matrix.astype(float))
    return u / w, v / w


def objects(file: Path, steps: list[Any], **targets: Any) -> Iterator[dict[str, Any]]:
    """Yields each object of a data set's batches, with its row's transform and its category by the loader's table."""
    per_box = "keypoints" in targets
    boxes = {"max": 1 if per_box else 100, "mask_size": SIDE, "extras": IDS}
    recipe = {"version": 2, "targets": {"boxes": boxes, "extras": IMAGE_ID, **targets}, "steps": steps}
    with fixpix.Loader(recipe, file, batch_size=4, per_box=per_box) as loader:
        for batch in loader:
            for row, slot in np.argwhere(batch["box_valid"]):
                found = {name: batch[name][row] for name in ("image_id", "transform", "source_size")}
                found |= {name: batch[name][row, slot] for name in ("boxes", "box_masks", "annotation_id", *targets)}
                found["category_id"] = loader.category_ids[batch["box_labels"][row, slot]]
                assert found["category_id"] == batch["category_id"][row, slot]
                yield found


def compare_masks(truth: COCO, file: Path) -> bool:
    """Reports whether every pixel is right, but for those that are a half to within a byte's rounding."""
    right = True
    for name, (steps, move) in {**EXACT, **{name: (steps, None) for name, steps in RESAMPLING.items()}}.items():
        count = differing = wrong = 0
        for found in objects(file, steps):
            mask, box = truth.annToMask(truth.anns[found["annotation_id"]]), found["boxes"].astype(float)
            centres = (np.arange(SIDE) + 0.5) / SIDE
            x, y = np.meshgrid(box[0] + centres * (box[2] - box[0]), box[1] + centres * (box[3] - box[1]))
            if move:  # the crop's edge pixels see those beyond it, so the points stay off them
                mask = move(mask)
                off_edge = (x > 0.5) & (y > 0.5) & (x < mask.shape[1] - 0.5) & (y < mask.shape[0] - 0.5)
                want = np.where(off_edge, bilinear(mask, x, y), found["box_masks"])
            else:
                want = bilinear(mask, *mapped(found["transform"], x, y))
            differs = (want >= 0.5) != found["box_masks"]
            count, differing = count + 1, differing + differs.sum()
            wrong += (differs & (abs(want - 0.5) > 1 / 255)).sum()
        print(f"  {name}: {count} masks, {differing} pixels differ, {wrong} of them not by a tie")
        right = right and count > 0 and not wrong
    return right


def average_precision(truth: COCO, results: list[dict[str, Any]], kind: str) -> float:
    with contextlib.redirect_stdout(io.StringIO()):
        evaluation = COCOeval(truth, truth.loadRes(results), kind)
        evaluation.evaluate()
        evaluation.accumulate()
        evaluation.summarize()
    print(f"  {kind}: AP {evaluation.stats[0]:.4f} of {len(results)} objects")
    return float(evaluation.stats[0])


def result(found: dict[str, Any], **fields: Any) -> dict[str, Any]:
    return {"image_id": int(found["image_id"]), "category_id": int(found["category_id"]), "score": 1, **fields}


def score_objects(truth: COCO, file: Path) -> bool:
    boxes, masks = [], []
    for found in objects(file, LETTERBOX):
        (left, right), (top, bottom) = mapped(found["transform"], found["boxes"][::2], found["boxes"][1::2])
        boxes.append(result(found, bbox=[left, top, right - left, bottom - top]))
        y, x = np.indices(found["source_size"]) + 0.5
        pasted = bilinear(found["box_masks"], (x - left) / (right - left) * SIDE, (y - top) / (bottom - top) * SIDE)
        masks.append(result(found, segmentation=rle.encode(np.asfortranarray(pasted >= 0.5, np.uint8))))
    average_precision(truth, masks, "segm")  # under 1 where SIDE is too coarse for an object
    return average_precision(truth, boxes, "bbox") > 0.99999


def score_keypoints(truth: COCO, file: Path) -> bool:
    # A joint outside the crop is lost, and hidden ones may lie well outside their box.
    steps = [{"crop_and_resize": {"box": {"arg": "box"}, "size": [256, 192], "margin": 0.5, "keep_aspect": True}}]
    results = []
    for found in objects(file, steps, keypoints={"count": 17}):
        x, y = mapped(found["transform"], *found["keypoints"].T[:2])
        joints = np.stack([x - 0.5, y - 0.5, found["keypoints"][:, 2]], 1)
        results.append(result(found, keypoints=joints.ravel().tolist()))
    return average_precision(truth, results, "keypoints") > 0.99999


def check(file: Path, *checks: Callable[[COCO, Path], bool]) -> bool:
    print(file.name)
    with contextlib.redirect_stdout(io.StringIO()):
        truth = COCO(file)
    truth.dataset.setdefault("info", {})
    passed = [each(truth, file) for each in checks]
    return all(passed)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        passed = [check(generate(Path(scratch), args.seed), compare_masks, score_objects)]
    if args.folder:
        passed.append(check(args.folder / "annotations/instances_val2017.json", compare_masks, score_objects))
        passed.append(check(args.folder / "annotations/person_keypoints_val2017.json", score_keypoints))
    return int(not all(passed))


if __name__ == "__main__":
    sys.exit(main())
