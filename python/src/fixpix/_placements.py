"""Where the images of a batch lie on their sources."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any, TypedDict

import numpy as np
from numpy.typing import NDArray

from ._errors import ConfigError

_MOST_CHANNELS = 4  # of an image whose shape alone says where they are

Index = tuple[int, ...]


class Choice(TypedDict, total=False):
    """Which of a batch's images some predictions are for."""

    branch: str | None
    """The branch that the model was given, if the recipe has any."""

    row: int | Index | None
    """The only one, if they are not for all."""

    skip_invalid: bool
    """Passes over rows and crops that are only padding, which are otherwise an error."""


class Placements:
    """The transforms of a row or a batch. `shape` is the axes in front: none, rows, or rows and crops."""

    def __init__(
        self,
        batch: Mapping[str, Any],
        branch: str | None = None,
        row: int | Index | None = None,
        skip_invalid: bool = False,
    ) -> None:
        self._batch, self._image, self._skip_invalid = batch, branch or "image", skip_invalid
        self._all = np.asarray(self._array(f"{branch}_transform" if branch else "transform"), np.float64)
        if self._all.shape[-2:] != (3, 3):
            raise ConfigError(f"a transform is 3 by 3, not of shape {self._all.shape}")
        self._row: Index = () if row is None else tuple(np.atleast_1d(row).tolist())
        axes = self._all.shape[:-2]
        if len(self._row) > len(axes) or not all(type(i) is int and -n <= i < n for i, n in zip(self._row, axes)):
            raise ConfigError(f"transforms of shape {self._all.shape} have no row {row}")
        self.shape: Index = axes[len(self._row) :]

    def _array(self, name: str) -> Any:
        if name not in self._batch:
            branches = [key.removesuffix("_transform") for key in self._batch if key.endswith("_transform")]
            cure = f": give branch=, one of {', '.join(branches)}" if branches and name.endswith("transform") else ""
            raise ConfigError(f"the batch has no array {name!r}{cure}")
        return self._batch[name]

    def check(self, what: str, values: NDArray[Any], least_axes: int) -> None:
        """Refuses values that are not one set for each transform."""
        if values.shape[: len(self.shape)] != self.shape or values.ndim < len(self.shape) + least_axes:
            each = f"each of {' by '.join(map(str, self.shape))} rows" if self.shape else "one row"
            raise ConfigError(f"{what} of shape {values.shape} cannot be for {each}")

    def title(self, index: Index) -> str:
        """Returns what errors call a row, which is nothing if there is no batch."""
        whole = (*self._row, *index)
        return f"row {', '.join(map(str, whole))}" if whole else ""

    def transforms(self) -> Iterator[tuple[Index, NDArray[np.float64]]]:
        for index in np.ndindex(self.shape):
            transform = self._all[(*self._row, *index)]
            if not np.isfinite(transform).all():
                fault = f"the transform {transform.tolist()} is not finite"
            elif transform.any():
                yield index, transform
                continue
            elif self._skip_invalid:
                continue
            else:
                fault = "the transform is zero, as that of a row that is not valid; skip_invalid=True passes over those"
            raise ConfigError(f"{title}: {fault}" if (title := self.title(index)) else fault)

    def source_sizes(self) -> NDArray[Any]:
        """Returns the source's size for each transform. A row's crops share theirs."""
        sizes, axes = np.asarray(self._array("source_size")), self._all.shape[:-2]
        rows = sizes.shape[:-1]
        if sizes.shape[-1:] != (2,) or sizes.dtype.kind not in "iu" or rows != axes[: len(rows)]:
            raise ConfigError(f"source_size is {sizes.dtype} {sizes.shape}, not a whole height and width for each row")
        each = np.broadcast_to(sizes.reshape(*rows, *[1] * (len(axes) - len(rows)), 2), (*axes, 2))
        return np.asarray(each[self._row])

    def input_size(self) -> Index:
        """Returns the height and the width of the batch's images, if their shape leaves no doubt."""
        shape: Index = tuple(np.shape(self._batch.get(self._image, ())))[self._all.ndim - 2 :]
        few = [n <= _MOST_CHANNELS for n in shape]
        if few == [True, False, False]:
            return shape[1:]
        if few == [False, False, True]:
            return shape[:2]
        raise ConfigError("the batch does not show the size of the model's input: give input_size=(height, width)")
