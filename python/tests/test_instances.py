"""Masks for each box, a sample for each box, and COCO's ids."""

import json

import numpy as np
import pytest
from support import png

import fixpix

IMAGE = np.zeros((8, 12, 3), np.uint8)
CROPS = [{"crop_and_resize": {"box": {"arg": "box"}, "size": [4, 4]}}]


def recipe(steps, **targets):
    return {"version": 2, "targets": targets, "steps": steps}


def test_masks_of_arrays_follow_their_boxes():
    masks = np.zeros((2, 8, 12), bool)
    masks[0, :4, :2] = masks[1, 2:4] = True
    sample = {"boxes": [[0, 0, 4, 4], [0, 0, 12, 4]], "box_masks": masks}
    flipping = recipe(["flip", {"resize": {"size": 16}}], boxes={"max": 2, "mask_size": 2, "input_format": "xyxy"})
    want = [[[0, 1], [0, 1]], [[0, 0], [1, 1]]]
    with fixpix.Pipeline(flipping) as pipeline:
        assert pipeline(IMAGE, **sample)["box_masks"].tolist() == want
        assert not pipeline(IMAGE, boxes=[], box_masks=[])["box_mask_valid"].any()
        for wrong, why in ((masks * 0.5, "0 outside"), (masks[:1], "1 for 2 boxes"), (masks[:, :4], "its size")):
            with pytest.raises(fixpix.SampleError, match=why):
                pipeline(IMAGE, **{**sample, "box_masks": wrong})
    (batch,) = fixpix.Loader(flipping, [{"image": IMAGE, **sample}], batch_size=1)
    assert batch["box_masks"][0].tolist() == want


def test_an_objects_boxes_are_samples():
    objects = {"bbox": [[0, 0, 4, 4], [1, 2, 8, 4], [4, 4, 2, 2]], "category": [5, 6, 7], "iscrowd": [1, 0, 0]}
    items = [{"image": IMAGE, "objects": objects}] * 2
    loader = fixpix.Loader(recipe(CROPS, boxes={"max": 1, "input_format": "xywh"}), items, per_box=True, batch_size=4)
    (batch,) = loader
    assert batch["label"].tolist() == [6, 7, 6, 7]
    assert batch["transform"][0].tolist() == [[2, 0, 1], [0, 1, 2], [0, 0, 1]]
    assert "2 crowds" in repr(loader)


def test_a_later_item_in_other_units_is_bad():
    items = [{"image": IMAGE, "boxes": [[0.1, 0.1, 0.5, 0.5]]}] * 64 + [{"image": IMAGE, "boxes": [[1, 1, 5, 5]]}]
    with pytest.raises(fixpix.SampleError, match="the first boxes run from 0 to 1"):
        list(fixpix.Loader(recipe([{"resize": {"size": [4, 4]}}], boxes={"max": 1, "input_format": "xyxy"}), items))


def test_labels_lead_back_to_cocos_ids(tmp_path):
    (tmp_path / "a.png").write_bytes(png(IMAGE))
    annotations = [{"id": 70 + c, "image_id": 3, "category_id": c, "bbox": [1, 1, 4, 4]} for c in (90, 1)]
    categories = [{"id": c, "name": f"class {c}"} for c in (1, 13, 90)]
    coco = {"images": [{"id": 3, "file_name": "a.png"}], "categories": categories, "annotations": annotations}
    (tmp_path / "a.json").write_text(json.dumps(coco))
    extras = [{"name": name, "dtype": "int64"} for name in ("image_id", "annotation_id", "category_id")]
    loader = fixpix.Loader(recipe(CROPS, extras=extras), tmp_path / "a.json", per_box=True, label_offset=1)
    (batch,) = loader
    batch = {name: array[batch["valid"]] for name, array in batch.items()}
    assert batch["label"].tolist() == [3, 1]
    assert loader.category_ids[batch["label"]].tolist() == batch["category_id"].tolist() == [90, 1]
    assert (batch["image_id"].tolist(), batch["annotation_id"].tolist()) == ([3, 3], [160, 71])
