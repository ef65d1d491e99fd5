"""The manual's Python blocks that need no framework. accelerators/test_manual.py runs the others."""

import json
from contextlib import suppress
from pathlib import Path

import pytest
from support import RECIPE, command, framework_of, manual_blocks, pixels, png

BLOCKS = manual_blocks()
RUNNABLE = [name for name, code in BLOCKS.items() if not framework_of(code)]


class TrainedEnoughError(Exception):
    pass


def step(image, label, valid):
    assert 0 < valid.sum() < len(valid) == len(image) == len(label)
    raise TrainedEnoughError


def test_blocks_compile():
    assert 0 < len(RUNNABLE) < len(BLOCKS)
    for name, code in BLOCKS.items():
        compile(code, name, "exec")


@pytest.mark.parametrize("name", RUNNABLE)
def test_blocks_run(name, photos, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("photos").symlink_to(photos)
    Path("detect.yaml").write_text(json.dumps({**RECIPE, "targets": {"boxes": {"max": 4}}}))
    people = [{"crops": {"max": 2}}, {"crop_and_resize": {"box": {"arg": "box"}, "size": 8}}]
    Path("people.yaml").write_text(json.dumps({"version": 2, "steps": people}))
    assert command("run", "detect.yaml", "photos", "--field", "boxes=", "--out", "batches").returncode == 0
    (model := Path("Qwen2.5-VL-7B-Instruct")).mkdir()
    (model / "preprocessor_config.json").write_text('{"image_processor_type": "Qwen2VLImageProcessor"}')
    (model := Path("vit-base-patch16-224")).mkdir()
    (model / "preprocessor_config.json").write_text('{"image_processor_type": "ViTImageProcessor"}')
    for picture in ("cat.jpg", "dog.png"):
        Path(picture).write_bytes(png(pixels(0)))
    given = {"step": step, "jpeg_bytes": png(pixels(0)), "boxes": [[0, 0, 9, 9]], "epoch": 0, "i": 0}
    with suppress(TrainedEnoughError):
        exec(compile(BLOCKS[name], name, "exec"), given)
