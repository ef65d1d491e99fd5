"""Objects with a length and items, as tables of named cells. None of their libraries is imported here."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Protocol

import numpy as np

Row = Mapping[str, Any]


class Items(Protocol):
    """An object with a length and items."""

    def __len__(self) -> int: ...
    def __getitem__(self, index: Any, /) -> Any: ...


def instance_of(value: object, module: str, name: str) -> bool:
    """Is `isinstance` for the class of a module that may not have been imported."""
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def is_list(value: object) -> bool:
    return isinstance(value, (list, tuple)) or isinstance(value, np.ndarray) and value.ndim > 0


def cell(row: Any, column: str) -> Any:
    """Returns a row's cell, or None. `objects.bbox` is in a dict of lists, or in a list of dicts."""
    if column in row:
        return row[column]
    outer, _, inner = column.partition(".")
    value = row.get(outer) if inner else None
    if isinstance(value, Mapping):
        return cell(value, inner)
    return [cell(each, inner) for each in value] if value is not None and is_list(value) else None


def columns_of(row: Row) -> Iterator[str]:
    for name, value in row.items():
        first = value[0] if is_list(value) and len(value) else value
        if isinstance(first, Mapping) and not is_stored_file(first):
            yield from (f"{name}.{inner}" for inner in columns_of(first))
        else:
            yield str(name)


def is_stored_file(value: Mapping[str, Any]) -> bool:
    """Reports whether a dict is a file, as Hugging Face stores one."""
    return value.keys() == {"bytes", "path"}


class Table:
    """Any object's items, which may be slow to get. A tuple's cells are "0", "1" and so on; a lone image is "0"."""

    in_memory = False  # so that a whole column costs little
    versioned = False  # its fingerprint changes with its images, so their sizes may be kept on disk
    box_format: str | None = None  # if the library fixes it; such boxes run from 0 to 1

    def __init__(self, items: Any, kind: str) -> None:
        self.items, self.kind = items, kind

    def __len__(self) -> int:
        return len(self.items)

    def row(self, index: int) -> Row:
        return _as_row(self.items[index])

    def rows(self, indexes: list[int]) -> Sequence[Row] | None:
        """Returns several rows, if the object has a quicker way to them than one by one."""
        batched = getattr(self.items, "__getitems__", None)
        if batched is None:
            return None
        items = batched(indexes)
        return list(map(_as_row, items)) if isinstance(items, Sequence) and len(items) == len(indexes) else None

    def column(self, name: str) -> Iterable[Any]:
        return (cell(self.row(i), name) for i in range(len(self)))

    def stored_paths(self, column: str) -> list[str | None]:
        """Returns the paths that a column's files were stored with, if those are at hand."""
        return []

    def keep(self, columns: Iterable[str]) -> None:
        """Lets rows lack all other columns."""

    def classes(self, column: str) -> Sequence[str] | None:
        """Returns the names that the object itself gives to a column's numbers."""
        names = getattr(self.items, "classes", None)  # as torchvision's have
        return names if isinstance(names, (list, tuple)) and all(isinstance(name, str) for name in names) else None

    def fingerprint(self) -> str | None:
        found = getattr(self.items, "fingerprint", None) or getattr(self.items, "_fingerprint", None)
        return found if isinstance(found, str) else None


def _as_row(item: Any) -> Row:
    if isinstance(item, Mapping):
        return {"image": item} if is_stored_file(item) else item
    if hasattr(item, "_asdict"):
        return dict(item._asdict())
    if not isinstance(item, (tuple, list)):
        return {"0": item}
    row: dict[str, Any] = {}
    for i, value in enumerate(item):
        row.update(value if isinstance(value, Mapping) and not is_stored_file(value) else {str(i): value})
    return row


class _List(Table):
    in_memory = True


class _Columns(Table):
    """Columns of one length, by name."""

    in_memory = True

    def __init__(self, columns: dict[str, Any], kind: str, categories: dict[str, list[str]] | None = None) -> None:
        super().__init__(columns, kind)
        self._categories = categories or {}
        self._length = len(next(iter(columns.values()), ()))
        if any(len(values) != self._length for values in columns.values()):
            lengths = {name: len(values) for name, values in columns.items()}
            raise TypeError(f"a source's columns must have one length, not {lengths}")

    def __len__(self) -> int:
        return self._length

    def row(self, index: int) -> Row:
        return {name: values[index] for name, values in self.items.items()}

    def column(self, name: str) -> Iterable[Any]:
        return self.items[name] if name in self.items else super().column(name)

    def keep(self, columns: Iterable[str]) -> None:
        self.items = {name: self.items[name] for name in _holding(columns, self.items)}

    def classes(self, column: str) -> Sequence[str] | None:
        return self._categories.get(column)


def _holding(columns: Iterable[str], outer: Iterable[str]) -> list[str]:
    """Returns those of the outer columns that hold some columns."""
    wanted = {name for column in columns for name in (column, column.partition(".")[0])}
    return [name for name in outer if name in wanted]


def _frame(frame: Any) -> Table:
    """Returns a copy of a pandas DataFrame's rows, by position, with None for what is missing."""
    columns, categories = {}, {}
    for name, values in frame.items():
        columns[str(name)] = values.astype(object).where(values.notna(), None).tolist()
        if hasattr(values, "cat") and all(isinstance(each, str) for each in values.cat.categories):
            categories[str(name)] = list(values.cat.categories)
    return _Columns(columns, "DataFrame", categories)


def _names(feature: Any, column: str) -> Sequence[str] | None:
    """Returns the names of a ClassLabel among Hugging Face's or TFDS's features."""
    for key in (*column.split("."), None):
        while hasattr(feature, "feature"):  # a list of them
            feature = feature.feature
        if key is not None:
            feature = feature[key] if hasattr(feature, "keys") and key in feature else None
    names: Sequence[str] | None = getattr(feature, "names", None)
    return names


class _Transformed(Table):
    """A Hugging Face data set whose items pass through its user's function."""

    def classes(self, column: str) -> Sequence[str] | None:
        return _names(self.items.features, column)


class _Arrow(_Transformed):
    """A Hugging Face data set, as it is stored: no image is decoded."""

    in_memory = versioned = True

    def __init__(self, dataset: Any) -> None:
        self._fingerprint = dataset._fingerprint  # a format would change it
        shown = None if dataset.format["output_all_columns"] else dataset.format["columns"]
        super().__init__(dataset.with_format("arrow"), "datasets.Dataset")
        self.keep(shown or dataset.column_names)

    def row(self, index: int) -> Row:
        return self.rows([index])[0]

    def rows(self, indexes: list[int]) -> Sequence[Row]:
        rows: list[Row] = self.items[indexes].to_pylist()
        return rows

    def column(self, name: str) -> Iterable[Any]:
        rows = self.items.select_columns(_holding([name], self.items.column_names))
        return (cell(row, name) for batch in rows.iter(batch_size=4096) for row in batch.to_pylist())

    def stored_paths(self, column: str) -> list[str | None]:
        feature = self.items.features.get(column)
        if instance_of(feature, "datasets", "Image"):
            batches = self.items.select_columns([column]).iter(batch_size=4096)
            return [path for batch in batches for path in batch.flatten()[f"{column}.path"].to_pylist()]
        return list(self.column(column)) if getattr(feature, "dtype", "").endswith("string") else []

    def keep(self, columns: Iterable[str]) -> None:
        self.items = self.items.select_columns(_holding(columns, self.items.column_names))

    def fingerprint(self) -> str | None:
        return str(self._fingerprint)


class _TensorFlowDatasets(Table):
    box_format = "yxyx"

    def classes(self, column: str) -> Sequence[str] | None:
        return _names(self.items.dataset_info.features, column)

    def fingerprint(self) -> str | None:
        return f"{self.items.dataset_info.full_name} {getattr(self.items, 'split', '')}"


def as_table(source: Any) -> Table:
    """Returns the table of anything but paths. A list is copied, so that a later change to it moves no sample."""
    kind = type(source).__name__
    if instance_of(source, "datasets", "Dataset"):
        return _Transformed(source, "datasets.Dataset") if source.format["type"] == "custom" else _Arrow(source)
    if instance_of(source, "pandas", "DataFrame"):
        return _frame(source)
    if instance_of(source, "pandas", "Series"):
        return _List(source.tolist(), kind)
    if isinstance(source, Mapping):
        return _Columns({str(name): _column(name, values) for name, values in source.items()}, kind)
    if isinstance(source, tuple) and _are_images_and_labels(source):
        return _Columns({"image": source[0], "label": source[1]}, kind)
    if isinstance(source, (list, tuple)):
        return _List(list(source), kind)
    if not (hasattr(source, "__len__") and hasattr(source, "__getitem__")):
        raise TypeError(f"a source is a path, a list of them, or an object with a length and items, not {kind}")
    return (_TensorFlowDatasets if hasattr(source, "dataset_info") else Table)(source, kind)


def _column(name: object, values: Any) -> Any:
    if instance_of(values, "pandas", "Series"):
        return _frame(values.to_frame("only")).column("only")
    if isinstance(values, (list, tuple)):
        return list(values)
    if not hasattr(values, "shape") or instance_of(values, "datasets", "Dataset"):
        raise TypeError(
            f"a source that is a dict has a list or an array under each key: for a split, give source[{name!r}]"
        )
    return values


def _are_images_and_labels(pair: tuple[Any, ...]) -> bool:
    """Reports whether a tuple is `(x, y)`, as Keras's data sets are."""
    if len(pair) != 2 or getattr(pair[0], "ndim", 0) < 3 or not is_list(pair[1]):
        return False
    return len(pair[0]) == len(pair[1]) and np.size(pair[1]) == len(pair[1])
