import csv
import gc
import io
import json
import signal
import tarfile

import numpy as np
import pytest
from support import CAPTIONS, RECIPE, SAMPLES, pixels, png


@pytest.fixture(scope="session", autouse=True)
def cache_folder(tmp_path_factory):
    """Keeps the tests' indexes out of the user's own."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FIXPIX_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session", autouse=True)
def ctrl_c():
    """Makes SIGINT raise KeyboardInterrupt. A run that a shell put in the background would ignore it."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def photos(tmp_path_factory):
    """A folder of two classes, in which sample i is `pixels(i)`."""
    root = tmp_path_factory.mktemp("photos")
    for i in range(SAMPLES):
        folder = root / ("cats" if i < SAMPLES // 2 else "dogs")
        folder.mkdir(exist_ok=True)
        (folder / f"{i:02}.png").write_bytes(png(pixels(i)))
    return root


@pytest.fixture(scope="session")
def recipe_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("recipe") / "recipe.json"
    path.write_text(json.dumps(RECIPE))
    return path


@pytest.fixture
def no_garbage():
    """For tests that count mappings or descriptors, which earlier tests' garbage may hold."""
    gc.collect()


@pytest.fixture(scope="session")
def captioned(tmp_path_factory):
    """The same five images and captions, as `shard.tar` and as `list.csv`."""
    root = tmp_path_factory.mktemp("captioned")
    with tarfile.open(root / "shard.tar", "w") as shard:
        for i, caption in enumerate(CAPTIONS):
            (root / f"{i}.png").write_bytes(png(pixels(i)))
            shard.add(root / f"{i}.png", f"{i}.png")
            member = tarfile.TarInfo(f"{i}.txt")
            member.size = len(caption.encode())
            shard.addfile(member, io.BytesIO(caption.encode()))
    with open(root / "list.csv", "w", encoding="utf-8", newline="") as table:
        csv.writer(table).writerows([("file", "caption"), *((f"{i}.png", text) for i, text in enumerate(CAPTIONS))])
    return root


@pytest.fixture(scope="session")
def annotated_files(tmp_path_factory):
    """Five samples, each with two boxes of the class 1, and a mask of 0, 1 and 255."""
    root, random = tmp_path_factory.mktemp("annotated"), np.random.default_rng(0)
    for i in range(5):
        image, mask = pixels(i)[:8, :8], random.choice(np.array([0, 1, 255], np.uint8), (8, 8))
        boxes = np.array([[1, 1, 7, 7], [2, 2, 6, 6]], np.float32)
        np.savez(root / f"{i}.npz", image=image, mask=mask, label=i % 2, boxes=boxes, box_labels=[1, 1])
    return root / "*.npz"
