"""What bench/compare lays out for the peers, so that all start from the same bytes as fixpix."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

BATCH, SIDE = 32, 224
MEAN = [255 * v for v in (0.485, 0.456, 0.406)]
STD = [255 * v for v in (0.229, 0.224, 0.225)]


@dataclass
class Cell:
    """One case of the sweep. bench/compare/cell.go explains the fields."""

    op: str
    size: list[int]
    channels: int
    dtype: str
    out: list[int]
    method: str
    antialias: bool
    degrees: float
    zoom: float
    fill: str
    store: str
    layout: str
    mask: str
    mask_out: str
    sampling: str
    scans: str
    path: str

    @property
    def widens_filter(self) -> bool:
        shrinks = self.out[0] < self.size[0] or self.out[1] < self.size[1]
        return self.antialias and shrinks and self.method not in ("nearest", "area")


class Inputs:
    def __init__(self, folder: str) -> None:
        self.folder = Path(folder)
        self.tiled = np.empty((0, 0, 0), np.uint8)

    def files(self, name: str) -> list[bytes]:
        """Returns one set of files."""
        return [path.read_bytes() for path in sorted(self.folder.glob(f"{name}/*"))]

    @cached_property
    def jpegs(self) -> list[bytes]:
        return self.files("photos")

    @cached_property
    def vga(self) -> list[Any]:
        return list(np.fromfile(self.folder / "480x640.rgb", np.uint8).reshape(-1, 480, 640, 3))

    @cached_property
    def small(self) -> list[Any]:
        return list(np.fromfile(self.folder / "224x224.rgb", np.uint8).reshape(-1, SIDE, SIDE, 3))

    def pixels(self, cell: Cell) -> Any:
        """Returns the cell's source, [H,W,C]: the first picture, repeated along all three axes."""
        shape = (*cell.size, cell.channels)
        if self.tiled.shape != shape or self.tiled.dtype != cell.dtype:
            y, x, c = (np.arange(n) % period for n, period in zip(shape, self.vga[0].shape, strict=True))
            self.tiled = self.vga[0][: len(y), : len(x)].take(c, 2).astype(cell.dtype).take(x, 1).take(y, 0)
        return self.tiled


def batches(items: list[Any]) -> list[list[Any]]:
    """Returns the items in full batches, the last of which starts again from the first item."""
    return [[items[i % len(items)] for i in range(at, at + BATCH)] for at in range(0, len(items), BATCH)]
