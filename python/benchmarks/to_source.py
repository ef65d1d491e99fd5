"""Times `fixpix.to_source` beside OpenCV or torch, and says how far the results are apart.

    taskset -c 0 python python/benchmarks/to_source.py opencv|torch

A model's input is 640x640, and the source 720x1280. Ids are at the input's size, and scores at a stride of 4.
"""

from __future__ import annotations

import functools
import importlib
import sys
import timeit
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

import fixpix

Array = NDArray[Any]

SIDE, HEIGHT, WIDTH = 640, 720, 1280
TRANSFORMS = {
    "letterbox": [[2, 0, 0], [0, 2, -280], [0, 0, 1]],
    "rotated": [[2.4, -0.7, 96], [0.7, 2.4, -632], [0, 0, 1]],
}


def content(side: int) -> slice:
    return slice(side * 140 // SIDE, side * 500 // SIDE)


def opencv(values: Array, layout: str | None, to_cells: Array | None) -> Callable[[], Array]:
    cv2 = importlib.import_module("cv2")
    cv2.setNumThreads(1)
    planes = values if layout == "nchw" else values[None]
    out = np.empty((len(planes), HEIGHT, WIDTH, *planes.shape[3:]), values.dtype)
    ids = values.dtype == np.uint8
    if to_cells is not None:  # OpenCV's centres are whole numbers
        matrix = np.column_stack([to_cells[:2, :2], to_cells[:2] @ [0.5, 0.5, 1] - 0.5])

    def run() -> Array:
        for plane, dst in zip(planes, out):
            if to_cells is None:
                method = cv2.INTER_NEAREST_EXACT if ids else cv2.INTER_LINEAR
                cv2.resize(plane[content(len(plane))], (WIDTH, HEIGHT), dst, interpolation=method)
            else:
                flags = cv2.WARP_INVERSE_MAP | (cv2.INTER_NEAREST if ids else cv2.INTER_LINEAR)
                cv2.warpAffine(plane, matrix, (WIDTH, HEIGHT), dst, flags)
        return out if layout == "nchw" else out[0]

    return run


def pytorch(values: Array, layout: str | None, to_cells: Array | None) -> Callable[[], Array]:
    torch = importlib.import_module("torch")
    torch.set_num_threads(1)
    functional, ids = torch.nn.functional, values.dtype == np.uint8
    x = torch.from_numpy(values)
    x = (x.permute(2, 0, 1) if layout == "nhwc" else x if layout else x[None])[None]
    if to_cells is not None:  # the grid is not timed
        centres = np.dstack([*np.meshgrid(np.arange(WIDTH) + 0.5, np.arange(HEIGHT) + 0.5), np.ones((HEIGHT, WIDTH))])
        grid = torch.from_numpy(centres @ to_cells[:2].T * 2 / x.shape[2] - 1).float()[None]

    def run() -> Array:
        if to_cells is None:
            mode = "nearest-exact" if ids else "bilinear"
            y = functional.interpolate(x[:, :, content(x.shape[2])], (HEIGHT, WIDTH), mode=mode)[0]
        else:
            y = functional.grid_sample(x.float(), grid, "nearest" if ids else "bilinear", align_corners=False)[0]
        return np.asarray(y.permute(1, 2, 0) if layout == "nhwc" else y if layout else y[0])

    return run


def main(library: str) -> None:
    random = np.random.default_rng(0)
    predictions: dict[str, tuple[Array, Any]] = {
        "ids": (random.integers(0, 256, (SIDE, SIDE), np.uint8), None),
        "heat": (random.random((160, 160), np.float32), None),
        "nchw": (random.random((21, 160, 160), np.float32), "nchw"),
        "nhwc": (random.random((160, 160, 21), np.float32), "nhwc"),
    }
    for way, transform in TRANSFORMS.items():
        row = {"transform": transform, "source_size": (HEIGHT, WIDTH)}
        for what, (values, layout) in predictions.items():
            to_cells = np.linalg.inv(np.array(transform)) * values.shape[1] / SIDE if way == "rotated" else None
            ours = functools.partial(fixpix.to_source, values, row, layout=layout, input_size=(SIDE, SIDE))
            theirs = {"opencv": opencv, "torch": pytorch}[library](values, layout, to_cells)
            apart = np.quantile(np.abs(ours().ravel()[::101] - theirs().ravel()[::101].astype(float)), 0.95)
            rounds = [[timeit.timeit(f, number=1) for f in (ours, theirs)] for _ in range(4 if layout else 20)]
            mine, other = 1000 * np.min(rounds, axis=0)
            print(f"{way}_{what}: fixpix {mine:.2f} ms, {library} {other:.2f} ms; 95% of values within {apart:.1g}")


if __name__ == "__main__":
    main(sys.argv[1])
