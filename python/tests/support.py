"""Data and probes that the tests share."""

import os
import re
import struct
import subprocess
import sys
import textwrap
import time
import zlib
from pathlib import Path

import numpy as np

SAMPLES = 22

RECIPE = {
    "version": 1,
    "steps": [
        {"random_resized_crop": {"size": [24, 20]}},
        "random_flip",
        {"normalize": {"mean": [0.485, 0.456, 0.406], "std": [0.229, 0.224, 0.225]}},
    ],
    "output": {"dtype": "float32", "layout": "nchw"},
}


def manual_blocks():
    """Returns the manual's Python blocks, by page and number."""
    root = Path(__file__).parents[2]
    return {
        f"{page.name}-{i}": code
        for page in [root / "README.md", *sorted(root.glob("docs/**/*.md"))]
        for i, code in enumerate(re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.M | re.S))
    }


def framework_of(code):
    found = re.search(r"^import (?:fixpix\.)?(jax|torch|tensorflow)\b", code, re.M)
    return found and found[1]


def pixels(seed, channels=3):
    random = np.random.default_rng(seed)
    return random.integers(0, 256, (*random.integers(30, 70, 2), channels), np.uint8)


def png(image):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    height, width = image.shape[:2]
    header = struct.pack(">IIBBBBB", width, height, 8, 2 if image.ndim == 3 else 0, 0, 0, 0)
    rows = zlib.compress(b"".join(b"\0" + row.tobytes() for row in image))
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", rows) + chunk(b"IEND", b"")


def command(*args):
    return subprocess.run([sys.executable, "-m", "fixpix", *map(str, args)], capture_output=True, text=True)


def run(recipe, source, out, *flags):
    """Returns the batches that `fixpix run` writes."""
    done = command("run", recipe, source, "--out", out, *flags)
    assert done.returncode == 0, done.stderr
    batches = []
    for file in sorted(Path(out).glob("*.npz")):
        with np.load(file) as arrays:
            batches.append(dict(arrays))
    assert batches
    return batches


def frozen(batch):
    """Returns a copy that compares equal only to the same names, shapes and bytes."""
    return {name: (array.shape, array.tobytes()) for name, array in batch.items()}


def freeze(batches):
    return [frozen(batch) for batch in batches]


def script(text, *args, **options):
    """Starts a Python program, whose stdin and stdout are pipes."""
    argv = [sys.executable, "-c", textwrap.dedent(text), *map(str, args)]
    return subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, **options)


def engine_pid(client):
    return client._session._engine._process.pid


def running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def shared_mappings(pid="self"):
    return Path(f"/proc/{pid}/maps").read_text().count("/memfd:fixpix ")


def descriptors(pid="self"):
    return len(os.listdir(f"/proc/{pid}/fd"))


def eventually(condition):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)


CAPTIONS = ["a cat", "un chien très âgé", "two\nlines, and a comma", "猫", "0012"]

# Models whose image is patches or tiles, each with the shape of a row.
CUT = {
    "patches": ({"image_processor_type": "Siglip2ImageProcessor", "patch_size": 4, "max_num_patches": 20}, (20, 48)),
    "tiles": (
        {"image_processor_type": "MllamaImageProcessor", "size": {"height": 16, "width": 16}, "max_image_tiles": 4},
        (4, 3, 16, 16),
    ),
}

CLIP = {
    "version": 2,
    "targets": {"extras": [{"name": "caption", "dtype": "text", "max_bytes": 32}]},
    "steps": [{"resize": {"size": [4, 4]}}],
    "output": {"names": True},
}

BRANCHED = {
    "version": 2,
    "targets": {"mask": {}, "boxes": {"max": 1}},
    "branches": {
        "whole": {"steps": [{"resize": {"size": [4, 4]}}]},
        "parts": {"count": 3, "steps": [{"random_resized_crop": {"size": [2, 2], "scale": [0.9, 1]}}]},
    },
    "output": {"dtype": "float32"},
}
