"""Runs transformers' image processors, offline."""

from __future__ import annotations

import json
import os
import warnings
from pathlib import Path
from typing import Any

os.environ["HF_HUB_OFFLINE"] = "1"

import numpy as np
import torch
import transformers
from configs import Config
from PIL import Image

warnings.simplefilter("ignore")
transformers.logging.set_verbosity_error()
torch.set_num_threads(1)


def save(config: Config, folder: Path) -> Path:
    (folder / ("config.json" if "pretrained_cfg" in config else "preprocessor_config.json")).write_text(
        json.dumps(config)
    )
    return folder


def load(folder: Path, backend: str | None) -> Any:
    return transformers.AutoImageProcessor.from_pretrained(folder, **({"backend": backend} if backend else {}))


def expect(reference: Any, pictures: list[Image.Image]) -> dict[str, Any] | None:
    """Returns transformers' arrays, or None if it refuses."""
    if not getattr(reference, "do_convert_rgb", False):  # then its users convert
        pictures = [picture.convert("RGB") for picture in pictures]
    try:
        return {name: np.asarray(value) for name, value in reference(images=pictures, return_tensors="pt").items()}
    except (ValueError, RuntimeError, TypeError, AttributeError):
        return None
