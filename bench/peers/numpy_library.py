"""The work that is only copying, for which NumPy is as fast as anything."""

import random
from typing import Any

import numpy as np
from inputs import Cell, Inputs
from peer import Library, Workload, Workloads


def copier(dst: Any, part: Any, items: list[Any]) -> Workload:
    return Workload(lambda p: np.copyto(dst, p[part]), items, picture=lambda _: dst)


def rows(inputs: Inputs) -> Workloads:
    vga = inputs.vga
    big, canvas = np.empty_like(vga[0]), np.empty((640, 640, 3), np.uint8)

    def erase(p: Any) -> Any:
        np.copyto(big, p)
        big[100:300, 200:450] = 0
        return big

    def coarse_dropout(p: Any) -> Any:
        np.copyto(big, p)
        for _ in range(8):
            h, w = int(480 * random.uniform(0.1, 0.2)), int(640 * random.uniform(0.1, 0.2))
            y, x = random.randint(0, 480 - h), random.randint(0, 640 - w)
            big[y : y + h, x : x + w] = 0
        return big

    def cut_mix(p: Any) -> Any:
        half = np.sqrt(random.random()) / 2
        y, x, h, w = random.randrange(480), random.randrange(640), int(half * 480), int(half * 640)
        part = np.s_[max(y - h, 0) : y + h, max(x - w, 0) : x + w]
        np.copyto(big, p)
        big[part] = random.choice(vga)[part]
        return big

    def mosaic(p: Any) -> Any:
        y, x = random.randrange(160, 480), random.randrange(160, 480)
        canvas[:y, :x], canvas[:y, x:] = p[480 - y :, 640 - x :], random.choice(vga)[480 - y :, : 640 - x]
        canvas[y:, :x], canvas[y:, x:] = (
            random.choice(vga)[: 640 - y, 640 - x :],
            random.choice(vga)[: 640 - y, : 640 - x],
        )
        return canvas

    return {
        "crop": copier(np.empty((128, 128, 3), np.uint8), np.s_[100:228, 200:328], vga),
        "posterize": Workload(lambda p: np.bitwise_and(p, 0xF0, out=big), vga),
        "erase": Workload(erase, vga),
        "coarse_dropout": Workload(coarse_dropout, vga),
        "cut_mix": Workload(cut_mix, vga),
        "mosaic": Workload(mosaic, vga),
    }


def cell(inputs: Inputs, c: Cell) -> Workload | None:
    if c.op == "crop":
        h, w = c.out
        return copier(np.empty((h, w, c.channels), c.dtype), np.s_[1 : 1 + h, 1 : 1 + w], [inputs.pixels(c)])
    if c.op == "store" and c.dtype == c.store == "uint8" and c.layout == "nhwc":
        return copier(np.empty_like(inputs.pixels(c)), ..., [inputs.pixels(c)])
    return None


LIBRARY = Library(np.__version__, rows, cell)
