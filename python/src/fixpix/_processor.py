"""A stand-in for transformers' image processors."""

from __future__ import annotations

import binascii
import importlib
import os
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._arrays import as_tensor, numpy_form
from ._engine import Connection, Engine, Message
from ._errors import ConfigError, SampleError
from ._inbox import deposit
from ._options import Recipe, opening
from ._pictures import from_pillow, is_path, is_pillow, spread_gray
from ._samples import Part, image_part, path_part
from ._session import Client, Session, borrow, checked


class Extent(NamedTuple):
    """What an image comes to, before it is padded to a budget."""

    size: tuple[int, int]
    """Its height and width after the steps."""

    grid: tuple[int, int]
    """The rows and columns of its patches or tiles, or (1, 1)."""

    cells: int
    """Its patches, or its tiles with any thumbnail."""

    tokens: int
    """Those, once patches have been merged or pooled."""


class Inputs(dict[str, Any]):
    """A model's inputs: a dict whose arrays are also attributes, as those of transformers' `BatchFeature` are."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(name) from None

    def to(self, device: Any = None, dtype: Any = None, *, non_blocking: bool = False) -> Inputs:
        """Moves PyTorch's tensors as `Tensor.to` does, but casts only those of floats."""
        given = [argument for argument in (device, dtype) if argument is not None]  # a dtype alone may come first
        for name, value in self.items():
            if hasattr(value, "to"):
                moved = value.to(*given, non_blocking=non_blocking)
                self[name] = moved if value.is_floating_point() else value.to(moved.device)
        return self


class Processor(Client):
    """Makes a model's inputs of images, as transformers' image processor does. Many threads may call it at once.

    `model` is a model's folder or config, or any recipe, which is run as in evaluation. `backend` is the one of
    transformers' whose bits it gives. `budget` limits an image's patches or tiles, or is a height and a width.
    With `static`, each image is padded to the budget as a loader's is; of several, to the smallest that holds a call's.
    `workers` limits the cores that it uses.
    """

    def __init__(
        self,
        model: Recipe,
        backend: Literal["torchvision", "pil"] | None = None,
        budget: int | Sequence[int] | None = None,
        *,
        static: bool = False,
        workers: int | None = None,
    ) -> None:
        options = {"backend": backend, "budget": budget, "static": static, "workers": workers}
        given = {name: value for name, value in options.items() if value is not None}
        self._model: Message = self._open(Session({"open_processor": opening(model, given)}))["model"]

    def __call__(
        self, images: Any, *, return_tensors: Literal["np", "pt"] | None = None, return_row_col_info: bool = False
    ) -> Inputs:
        """Returns the arrays for an image, a list of them, or a list of such lists.

        An image is a file's bytes or path, which is turned upright, a Pillow image, or an array of [height, width,
        channels] or [channels, height, width]. `return_row_col_info` adds Idefics3's `rows` and `cols`.
        """
        if return_tensors not in (None, "np", "pt"):
            raise ConfigError(f'return_tensors is "np" or "pt", not {return_tensors!r}')
        groups = _groups(images)
        regroups = len(groups) > 1 and self._model["nested"]
        reply = self._ask(groups, arrays=True, extents=regroups or return_row_col_info)
        inputs: Inputs = reply["inputs"]
        if regroups:
            self._regroup(inputs, _split([extent["cells"] for extent in reply["extents"]], groups))
        if return_tensors == "pt":
            torch = importlib.import_module("torch")
            for array in reply["arrays"]:
                if isinstance(value := inputs[array["name"]], np.ndarray) and array["dtype"] != "text":
                    inputs[array["name"]] = as_tensor(torch, value, bfloat16=array["dtype"] == "bfloat16")
        if return_row_col_info:
            for axis, name in enumerate(("rows", "cols")):
                inputs[name] = _split([e["grid"][axis] if e["cells"] > 1 else 0 for e in reply["extents"]], groups)
        return inputs

    preprocess = __call__

    def measure(self, image: Any) -> Extent:
        """Returns how many tokens, patches or tiles an image will take. Of a file, the header is enough."""
        (extent,) = self._ask([[image]], arrays=False, extents=True)["extents"]
        return Extent(tuple(extent["size"]), tuple(extent["grid"]), extent["cells"], extent["tokens"])

    def _ask(self, groups: list[list[Any]], *, arrays: bool, extents: bool) -> Message:
        parts: list[Part] = []
        for group in groups:
            for image in group:
                try:
                    parts.append(self._part(image, pixels=arrays))
                except (ValueError, OSError) as error:  # Pillow decodes only when it must
                    raise SampleError(f"sample {len(parts)}: {error}", len(parts)) from error

        def ask(engine: Engine, connection: Connection) -> Message:
            call = {"images": deposit(engine, connection, parts), "arrays": arrays, "extents": extents}
            reply = connection.call(engine, {"process": {**call, "returned": engine.lender.unsent()}})
            reply["inputs"] = _inputs(reply.get("arrays", ()), borrow(engine, connection, reply))
            return reply

        return checked(self._session.use(ask))

    def _part(self, image: Any, *, pixels: bool) -> Part:
        if isinstance(image, (bytes, bytearray, memoryview)):
            return Part("image", "", "file", bytes(image))
        if is_path(image):
            path = os.fsencode(image)
            return path_part("image", "", path if os.path.isabs(path) else os.path.join(os.getcwdb(), path))
        channels = self._model["channels"]
        if not is_pillow(image):
            image = spread_gray(_channels_last(np.asarray(image), channels), channels)
            shape = image.shape
        elif pixels:
            return image_part(self._converted(image))
        else:
            shape = (image.height, image.width, channels)
        return image_part(image) if pixels or len(shape) != 3 else Part("shape", "", "int32", np.array(shape))

    def _converted(self, image: Any) -> Any:
        """Returns a Pillow image as RGB, as transformers converts it, unless the recipe takes something else."""
        if self._model["channels"] != 3 or self._model["floats"]:
            return from_pillow(image, self._model["channels"])
        if image.mode != "RGB" and (color := self._model["background"]):
            pillow = importlib.import_module("PIL.Image")
            image = pillow.alpha_composite(pillow.new("RGBA", image.size, tuple(color)), image.convert("RGBA"))
        return np.asarray(image if image.mode == "RGB" else image.convert("RGB"))

    def _regroup(self, inputs: Inputs, cells: list[list[int]]) -> None:
        """Turns the arrays of one list of images into those of several, padded to the longest."""
        images, tiles = [len(group) for group in cells], [sum(group) for group in cells]
        for name, (rows,) in inputs.items():
            lengths = images if len(rows) == sum(images) else tiles
            shape = (len(lengths), max(lengths), *rows.shape[1:])
            groups = np.split(rows, np.cumsum(lengths)[:-1])
            if min(lengths) == max(lengths):
                inputs[name] = rows.reshape(shape)
            elif self._model["facts"].get(name) == "count":
                inputs[name] = [group.tolist() for group in groups]
            else:
                inputs[name] = padded = np.zeros(shape, rows.dtype)
                if self._model["facts"].get(name) == "valid" and padded.ndim > 2:
                    padded[:, :, 0] = 1  # Mllama attends to one tile of an image that is only padding
                for row, group in zip(padded, groups):
                    row[: len(group)] = group


def _is_several(value: Any) -> bool:
    return isinstance(value, (list, tuple)) or getattr(value, "ndim", 0) == 4


def _groups(images: Any) -> list[list[Any]]:
    """Returns the images as a list of lists."""
    if not _is_several(images):
        return [[images]]
    if any(map(_is_several, images)):
        return [list(group) if _is_several(group) else [group] for group in images]
    return [list(images)]


def _split(values: list[int], groups: list[list[Any]]) -> list[list[int]]:
    rest = iter(values)
    return [[next(rest) for _ in group] for group in groups]


def _channels_last(pixels: NDArray[Any], channels: int) -> NDArray[Any]:
    """Takes the first axis for the channels whenever it could be, as transformers does."""
    return pixels.transpose(1, 2, 0) if pixels.ndim == 3 and pixels.shape[0] in (1, channels) else pixels


def _inputs(arrays: Sequence[Message], blocks: list[NDArray[np.uint8]]) -> Inputs:
    inputs, shared = Inputs(), iter(blocks)
    for array in arrays:
        shape, dtype = numpy_form(array["dtype"], array["shape"])
        memory = bytearray(binascii.a2b_base64(array["data"])) if "data" in array else next(shared)
        inputs[array["name"]] = np.ndarray(shape, dtype, memory)
    return inputs
