"""DALI's CPU operators on one thread, fed from memory without a copy."""

from collections.abc import Callable
from typing import Any

import numpy as np
from inputs import BATCH, MEAN, SIDE, STD, Cell, Inputs, batches
from nvidia import dali
from nvidia.dali import fn, types
from peer import Library, Workload, Workloads, serve

Graph = Callable[[Any], Any]


def workload(feed: list[list[Any]], graph: Graph) -> Workload:
    size, layout = len(feed[0]), "HWC" if feed[0][0].ndim == 3 else None
    pipe = dali.Pipeline(size, 1, None, prefetch_queue_depth=1, exec_async=False, exec_pipelined=False)
    with pipe:
        pipe.set_outputs(graph(fn.external_source(feed, cycle=True, layout=layout, no_copy=True)))
    pipe.build()

    def picture(batch: Any) -> Any:
        return np.moveaxis(np.array(batch[0]), batch.layout().index("C"), 2)

    return Workload(lambda _: pipe.run()[0], feed, laps=True, images=size, picture=picture)


def normalize(x: Any, **more: Any) -> Any:
    return fn.crop_mirror_normalize(x, mean=MEAN, std=STD, output_layout="CHW", **more)


def keras(x: Any) -> Any:
    """DALI has neither a reflecting fill nor a pivot at the mean, so this does less than the recipe."""
    x = fn.flip(fn.resize(x, size=[SIDE, SIDE], antialias=False), horizontal=fn.random.coin_flip())
    x = fn.rotate(x, angle=fn.random.uniform(range=[-36, 36]), keep_size=True)
    factor = fn.random.uniform(range=[0.8, 1.2])
    return fn.brightness_contrast(x, brightness=1 / 255, contrast=factor, dtype=types.FLOAT)


def train(x: Any) -> Any:
    return normalize(fn.random_resized_crop(x, size=[SIDE, SIDE]), mirror=fn.random.coin_flip())


def train_jpeg(file: Any) -> Any:
    return normalize(fn.resize(fn.decoders.image_random_crop(file), size=[SIDE, SIDE]), mirror=fn.random.coin_flip())


def evaluate(file: Any) -> Any:
    x = fn.resize(fn.decoders.image(file), resize_shorter=256)
    slack = x.shape(dtype=types.INT32)[:2] - SIDE
    position = (slack + ((slack // 2) & 1)) // 2 / slack  # the recipe rounds half to even, and DALI's centre does not
    return normalize(x, crop=[SIDE, SIDE], crop_pos_y=position[0], crop_pos_x=position[1])


def on_files(graph: Graph) -> Callable[[list[bytes]], Workload]:
    def prepare(files: list[bytes]) -> Workload:
        arrays = [np.frombuffer(file, np.uint8) for file in files]
        return workload(batches(arrays) if len(arrays) > BATCH else [arrays], graph)

    return prepare


def rows(inputs: Inputs) -> Workloads:
    files = [np.frombuffer(file, np.uint8) for file in inputs.jpegs]
    decoder = workload([[file] for file in files], fn.decoders.image)
    photos = batches([np.array(decoder.do(None)[0]) for _ in files])
    return {
        "keras": workload(photos, keras),
        "train": workload(photos, train),
        "train_jpeg": workload(batches(files), train_jpeg),
    }


def cell(inputs: Inputs, c: Cell) -> Workload | None:
    """Does the antialiased resizes, of which it alone has every filter on every type."""
    if c.op != "resize" or not c.antialias or c.mask:
        return None
    method = {"bilinear": types.INTERP_LINEAR, "bicubic": types.INTERP_CUBIC, "lanczos3": types.INTERP_LANCZOS3}
    return workload([[inputs.pixels(c)]], lambda x: fn.resize(x, size=c.out, interp_type=method[c.method]))


if __name__ == "__main__":
    any_files = {"decode": on_files(fn.decoders.image), "eval": on_files(evaluate)}
    serve({"DALI": Library(dali.__version__, rows, cell, any_files)})
