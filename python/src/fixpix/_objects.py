"""A Python object as a loader's source: what the engine is told of it, and its items as samples."""

from __future__ import annotations

import hashlib
import os
import sys
import traceback
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from . import _catalog
from ._columns import Columns
from ._engine import Message
from ._errors import ConfigError, SampleError
from ._log import log
from ._pictures import from_pillow, is_path, is_pillow, spread_gray
from ._samples import Part, flatten, path_part, whole
from ._tables import Row, Table, cell, columns_of, instance_of, is_list

_MOST_PEEKED = 64  # items that are looked at for their columns


def is_bad_picture(error: BaseException) -> bool:
    """Reports whether an object's exception says that a picture is damaged, and not that it could not be fetched."""
    if isinstance(error, SampleError) or instance_of(error, "PIL.Image", "DecompressionBombError"):
        return True
    modules = [frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_tb(error.__traceback__)]
    damaged = isinstance(error, SyntaxError) or isinstance(error, OSError) and error.errno is None
    return damaged and bool(modules) and modules[-1].startswith("PIL.")


class ObjectSource:
    """A table, as one recipe reads it."""

    def __init__(self, table: Table, wanted: Message, options: Mapping[str, Any], keywords: Message) -> None:
        self.table = table
        self._needs, self._extras = wanted["needs"], wanted.get("extras", {})
        self._folders = {role: os.fsencode(options.get(f"{role}s") or "") for role in ("image", "mask")}
        if len(table) == 0:
            raise ConfigError("the source has no samples")
        rows = self._peek()
        field = {str(role): str(name) for role, name in (options.get("field") or {}).items() if name is not None}
        self._columns = columns = Columns(rows, self._needs, self._extras, field)
        if "iscrowd" in columns.extras:  # which per_box wants, declared or not
            self._extras = {"iscrowd": {"text": False, "rows": None}, **self._extras}
        chosen_by = sorted(_catalog.columns_named(keywords).intersection(c for row in rows for c in columns_of(row)))
        table.keep([*columns.chosen, *chosen_by])
        classes = self._find_classes(rows)
        self._numbers = {name: number for number, name in reversed(list(enumerate(classes)))}
        held = {"labels": columns.label, "mask": columns.mask, "boxes": columns.boxes, "keypoints": columns.keypoints}
        held["box_masks"] = columns.box_masks
        self.description: Message = {
            "kind": table.kind,
            "length": len(table),
            "classes": classes,
            "targets": [*filter(held.get, held), *columns.extras, *columns.images],
            "fingerprint": self._fingerprint(),
            "boxes": self._describe_boxes(rows),
            "versioned": table.versioned,
        }
        if _catalog.is_needed(keywords):
            self.description["catalog"] = self._list(chosen_by)

    def _list(self, columns: list[str]) -> Message:
        """Returns each sample's name, label and cells. An object that has no columns at hand is read through once."""
        label = None if self._columns.several else self._columns.label
        wanted = [*columns, *([label] if label and label not in columns else [])]
        if self.table.in_memory:
            names = [path.decode(errors="replace") for path in self.paths()]
            if not names:  # a stored path may be that of several images
                stored = self.table.stored_paths(self._columns.image)
                names = [f"{index}/{path}" if path else "" for index, path in enumerate(stored)]
            cells = {name: list(self.table.column(name)) for name in wanted}
        else:
            names, cells = [], {name: [] for name in wanted}
            for index in range(len(self.table)):
                row = self.table.row(index) if columns else next(self._good_rows(range(index, index + 1)), {})
                names.append(self.name(row))
                for name, values in cells.items():
                    values.append(cell(row, name))
        return {
            "names": names or None,
            "labels": list(map(self._number_or_none, cells[label])) if label else None,
            "columns": {name: list(map(_catalog.as_cell, cells[name])) for name in columns},
        }

    def _number_or_none(self, value: Any) -> int:
        """Returns -1 for a cell that is not one label, which reading its sample reports."""
        try:
            (number,) = map(self._number, _labels([value]))
        except (ValueError, TypeError):
            return -1
        return number if abs(number) < 2**31 else -1

    def _peek(self) -> list[Row]:
        """Returns the first good row, and more if the first may have no boxes or labels to go by."""
        rows = []
        for row in self._good_rows(range(min(len(self.table), _MOST_PEEKED))):
            rows.append(row)
            if not (self.table.in_memory or self._needs["boxes"] or any(value is None for value in row.values())):
                break
        return rows or [self.table.row(0)]  # which says what is wrong with them

    def _good_rows(self, indexes: range) -> Iterator[Row]:
        for index in indexes:
            try:
                yield self.table.row(index)
            except Exception as error:
                if not is_bad_picture(error):
                    raise

    def _find_classes(self, rows: list[Row]) -> list[str]:
        """Returns the object's own list of classes, or else the sorted names that are in use."""
        labelled = [name for name in (self._columns.label, self._columns.box_labels) if name]
        for column in labelled:
            if names := self.table.classes(column):
                return list(names)
        found: set[Any] = set()
        for column in labelled:
            if self.table.in_memory:
                found.update(_labels(self.table.column(column)))
            elif any(isinstance(label, str) for label in _labels(cell(row, column) for row in rows)):
                log.warning(
                    "fixpix: reading every item for its class's name; a list in `classes` on the object spares that"
                )
                found.update(_labels(cell(row, column) for row in self._good_rows(range(len(self.table)))))
        names = [str(label) for label in found if isinstance(label, str)]
        if names and len(names) < len(found):
            number = next(label for label in found if not isinstance(label, str))
            raise ConfigError(f"the labels mix names, such as {min(names)!r}, with numbers, such as {number!r}")
        return sorted(names)

    def _fingerprint(self) -> str:
        """Covers the object's own, or else the labels and the files' base names, if those are at hand."""
        own = self.table.fingerprint()
        digest = hashlib.sha256(repr((own, self._columns.chosen)).encode())
        if own is None and self.table.in_memory:
            for image in self.table.column(self._columns.image):
                if is_path(image):
                    digest.update(os.path.basename(os.fsencode(image)) + b"\0")
                elif isinstance(image, bytes):
                    digest.update(b"%d\0" % len(image))
            if self._columns.label:
                digest.update(repr([str(each) for each in _labels(self.table.column(self._columns.label))]).encode())
        return digest.hexdigest()

    def _describe_boxes(self, rows: list[Row]) -> Message:
        """Returns what the engine settles the boxes' format by: those of the first items that have any."""
        column = self._columns.boxes
        if column is None:
            return {}
        if self.table.box_format:
            return {"column": column, "format": self.table.box_format}
        first = _boxes_in(rows, column)
        for start in range(_MOST_PEEKED, len(self.table), _MOST_PEEKED):
            if first:
                break
            first = _boxes_in(self._good_rows(range(len(self.table))[start : start + _MOST_PEEKED]), column)
        return {"column": column, "first": first}

    def paths(self) -> list[bytes]:
        """Returns the images' paths, if all are at hand."""
        at_hand = self.table.in_memory and self.table.fingerprint() is None
        images = list(self.table.column(self._columns.image)) if at_hand else []
        return list(map(os.fsencode, images)) if all(map(is_path, images)) else []

    def name(self, row: Row) -> str:
        image = cell(row, self._columns.image)
        name = image.get("path") if isinstance(image, Mapping) else getattr(image, "filename", image)
        return os.fsencode(name).decode(errors="replace") if name is not None and is_path(name) else ""

    def pictures(self, row: Row) -> dict[tuple[str, str], Any]:
        """Returns a row's pictures by role and name, each a path, a file's bytes or an array."""
        columns = self._columns
        found = {("image", ""): self._picture("image", cell(row, columns.image))}
        if columns.mask:
            found["mask", ""] = self._picture("mask", cell(row, columns.mask))
        for name, column in columns.images.items():
            found["images", name] = self._picture("images", cell(row, column))
        return found

    def _picture(self, role: str, value: Any) -> Any:
        if isinstance(value, Mapping):
            value = _stored_file(value)
        if value is None:
            return None
        if is_path(value):
            return _Path(os.path.join(self._folders.get(role, b""), os.fsencode(value)))
        if isinstance(value, (bytes, bytearray, memoryview)):
            return value
        if is_pillow(value):
            channels = {"image": self._needs["channels"], "mask": 3 if self._needs["mask_colors"] else 1}
            return from_pillow(value, channels.get(role))
        pixels = np.asarray(value)
        if role != "mask" and pixels.dtype.kind == "i" and pixels.size and 0 <= pixels.min() and pixels.max() < 256:
            pixels = pixels.astype(np.uint8)  # as from nested lists
        return spread_gray(pixels, self._needs["channels"]) if role == "image" else pixels

    def sample(self, row: Row, pictures: Mapping[tuple[str, str], Any]) -> tuple[Message, list[Part]]:
        """Returns a row's plain fields, and its arrays. A value that is refused raises ValueError."""
        columns = self._columns
        sample: dict[str, Any] = {}
        parts = []
        for (role, name), picture in pictures.items():
            if picture is None:
                raise ValueError(f"there is no {name or role}")
            if isinstance(picture, _Path):
                parts.append(path_part(role, name, picture))
            else:
                (sample.setdefault(role, {}) if name else sample)[name or role] = picture
        if columns.label:
            labels = [self._number(label) for label in _labels([cell(row, columns.label)])]
            if columns.several:
                parts.append(Part("labels", "", "int32", np.array(labels, np.int64).clip(-2, np.iinfo(np.int32).max)))
            elif len(labels) > 1:
                raise ValueError(f"it has {len(labels)} labels")
            elif labels:
                sample["label"] = labels[0]
        arrays_in = {"boxes": columns.boxes, "box_masks": columns.box_masks, "keypoints": columns.keypoints}
        for role, column in arrays_in.items():
            if column and (values := cell(row, column)) is not None:
                sample[role] = _numbers(values, 3 if role == "keypoints" else None)
        if columns.box_labels:
            sample["box_labels"] = [self._number(label) for label in _labels([cell(row, columns.box_labels)])]
        if columns.extras:
            values = {name: cell(row, column) for name, column in columns.extras.items()}
            empty = {name: "" for name in values if self._extras[name]["text"]}
            sample["extras"] = {**empty, **{name: value for name, value in values.items() if value is not None}}
        fields, arrays = flatten(sample, self._extras)
        return fields, parts + arrays

    def _number(self, label: Any) -> int:
        if not isinstance(label, str):
            return whole("label", label)
        if label not in self._numbers:
            raise ValueError(f"label: {label!r:.60} is not among the source's {len(self._numbers)} classes")
        return self._numbers[label]


class _Path(bytes):
    """A file's name, and not its contents."""


def _labels(cells: Iterable[Any]) -> Iterator[Any]:
    """Yields the labels in some cells, each of one, several or none. Whole numbers become ints."""
    for value in cells:
        if hasattr(value, "tolist"):
            value = value.tolist()
        if is_list(value):
            yield from _labels(value)
        elif isinstance(value, float) and value.is_integer() or isinstance(value, bool):
            yield int(value)
        elif not (value is None or value == "" or value != value):
            yield value


def _numbers(values: Any, last_axis: int | None) -> Any:
    """Returns a column's cell as one array, though it may be an array of arrays."""
    array = np.asarray(values)
    if array.dtype == object:
        array = np.array(array.tolist())
    return array.reshape(-1, last_axis) if last_axis else array


def _boxes_in(rows: Iterable[Row], column: str) -> list[Message]:
    """Returns the boxes of each row that has some, and their areas. Reading a row reports what is wrong with them."""
    found = []
    for row in rows:
        boxes, areas = (_finite(cell(row, name)) for name in (column, column[: column.rfind(".") + 1] + "area"))
        if boxes.size % 4 == 0 and (boxes > 0).any():
            found.append({"boxes": boxes.reshape(-1, 4).tolist(), "areas": areas.tolist()})
    return found


def _finite(values: Any) -> Any:
    """Returns a cell's numbers in a row, or none unless all fit a float32."""
    try:
        numbers = _numbers(values, None).astype(float).ravel()
    except (TypeError, ValueError):
        return np.zeros(0)
    return numbers if (abs(numbers) < 1e38).all() else np.zeros(0)


def _stored_file(file: Mapping[str, Any]) -> Any:
    if file.get("bytes") is not None or file.get("path") is None:
        return file.get("bytes")
    if "://" in file["path"] and "datasets" in sys.modules:  # as in zip://a.jpg::photos.zip
        with sys.modules["datasets"].utils.file_utils.xopen(file["path"], "rb") as opened:
            return opened.read()
    return file["path"]
