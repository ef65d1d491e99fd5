"""A model's predictions, from its input back to the source."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._engine import Connection, Engine, Message
from ._errors import ConfigError
from ._inbox import deposit
from ._placements import Choice, Placements
from ._samples import Part
from ._session import Session, borrow, checked

if TYPE_CHECKING:
    from typing_extensions import Unpack

_session = Session({"open_restorer": True})  # its engine starts with the first call

_ID_TYPES = ("bool", "uint8", "int8", "uint16", "int32", "int64")
_WIDER = {"int16": "int32", "uint32": "int64"}


def to_source(
    prediction: ArrayLike,
    batch: Mapping[str, Any],
    *,
    layout: Literal["nchw", "nhwc"] | None = None,
    fill: float = 0,
    input_size: Sequence[int] | None = None,
    **choice: Unpack[Choice],
) -> Any:
    """Returns a mask or a heat map at the size of the upright source, or for a batch a list of them.

    `batch` is what the model was given, a batch or a pipeline's row, with its `transform` and `source_size`.
    The prediction covers the model's input, at any stride. Floats are interpolated, as float32. Integers and bools
    are ids, and come from the nearest pixel. Several channels need a `layout`. What the model never saw is `fill`.
    `input_size` is the input's height and width, by default those of the batch's image.
    """
    rows, values = Placements(batch, **choice), np.asarray(prediction)
    rows.check("a prediction", values, least_axes=2)
    sources, size = rows.source_sizes(), np.asarray(rows.input_size() if input_size is None else input_size)
    if size.shape != (2,) or size.dtype.kind not in "iu":
        raise ConfigError(f"input_size is a height and a width, not {input_size!r}")
    dtype, transforms = _engine_type(values.dtype, fill), dict(rows.transforms())
    parts = [Part("prediction", rows.title(index), dtype, values[index]) for index in transforms]
    call = {
        "placements": [
            {"transform": transform.tolist(), "input_size": size.tolist(), "source_size": sources[index].tolist()}
            for index, transform in transforms.items()
        ],
        "layout": str(layout or ""),
        "fill": int(np.float64(fill).view(np.uint64)),
    }

    def ask(engine: Engine, connection: Connection) -> Message:
        request = {**call, "predictions": deposit(engine, connection, parts), "returned": engine.lender.unsent()}
        reply = connection.call(engine, {"to_source": request})
        return {**reply, "blocks": borrow(engine, connection, reply)}

    results = np.empty(rows.shape, object)
    if parts:
        reply = checked(_session.use(ask))
        for index, array in zip(transforms, reply["arrays"]):
            result: NDArray[Any] = np.ndarray(array["shape"], dtype, reply["blocks"][0], array["offset"])
            results[index] = result.astype(values.dtype) if values.dtype.name in _WIDER else result
    return results.tolist()


def _engine_type(dtype: np.dtype[Any], fill: float) -> str:
    if dtype.kind in "iu" and (not np.iinfo(dtype).min <= fill <= np.iinfo(dtype).max or float(fill) != fill):
        raise ConfigError(f"fill: {fill} does not fit {dtype}, or a float64 would round it")
    if dtype.name in _ID_TYPES or dtype.name in _WIDER:
        return _WIDER.get(dtype.name, dtype.name)
    if dtype.kind == "f" or np.can_cast(dtype, np.float32):  # as bfloat16 can be
        return "float32"
    raise ConfigError(f"a prediction holds floats, bools or integers that fit an int64, not {dtype}")


def points_to_source(points: ArrayLike, batch: Mapping[str, Any], **choice: Unpack[Choice]) -> NDArray[np.float64]:
    """Returns points of the model's input as they lie on the upright source.

    The last axis is x and y in pixels, and then anything else, such as a score, which is kept. For a batch the first
    is its rows. Points past the horizon, and those of skipped rows, are NaN.
    """
    rows = Placements(batch, **choice)
    given = _coordinates("points", points, rows, 2)
    result = given.copy()
    result[..., :2] = np.nan
    for index, transform in rows.transforms():
        result[index][..., :2] = _project(transform, given[index][..., :2])
    return result


def boxes_to_source(boxes: ArrayLike, batch: Mapping[str, Any], **choice: Unpack[Choice]) -> NDArray[np.float64]:
    """Returns the smallest boxes on the upright source around those of the model's input. They are not clipped.

    The last axis is left, top, right and bottom in pixels, and then anything else, which is kept. For a batch the first
    is its rows. Boxes that reach past the horizon, and those of skipped rows, are NaN.
    """
    rows = Placements(batch, **choice)
    given = _coordinates("boxes", boxes, rows, 4)
    result = given.copy()
    result[..., :4] = np.nan
    for index, transform in rows.transforms():
        corners = _project(transform, given[index][..., [[0, 1], [2, 1], [0, 3], [2, 3]]])
        result[index][..., :4] = np.concatenate([corners.min(axis=-2), corners.max(axis=-2)], axis=-1)
    return result


def _coordinates(what: str, values: ArrayLike, rows: Placements, columns: int) -> NDArray[np.float64]:
    array = np.asarray(values, np.float64)
    rows.check(what, array, least_axes=1)
    if array.shape[-1] == 0:  # an empty list
        return array.reshape(*array.shape, columns)
    if array.shape[-1] < columns:
        raise ConfigError(f"{what} have {columns} coordinates in their last axis, but the shape is {array.shape}")
    return array


def _project(transform: NDArray[np.float64], points: NDArray[np.float64]) -> NDArray[np.float64]:
    rays = points @ transform[:, :2].T + transform[:, 2]
    depth = rays[..., 2:]
    return np.asarray(rays[..., :2] / np.where(depth > 0, depth, np.nan), np.float64)
