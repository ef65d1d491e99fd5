"""Batches as global JAX arrays, which are sent to the devices ahead of their use."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import jax
import numpy as np
from jax.sharding import Mesh, NamedSharding, PartitionSpec
from numpy.typing import NDArray

from . import _loader
from ._arrays import ArraySpec, Batch, is_text
from ._errors import ConfigError, SampleError
from ._options import LoaderOptions, Path, Recipe
from ._padding import WeightedRows, labelled_pixels
from ._tables import Items

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack

__all__ = ["Loader"]


class _Sent(NamedTuple):
    arrays: dict[str, Any]
    state: dict[str, Any]  # the position after this batch
    ends_loop: bool


class Loader:
    """Like `fixpix.Loader`, but its batches are global arrays of which each process has read its own rows.

    `sharding` may split the rows, and no other axis. By default it splits them over all devices. It decides each
    process's `shard`, and `batch_size` counts the rows of one process. `device_prefetch` batches wait on the devices.

    Rows that are not valid repeat the valid ones, so a loss is finite on them: leave them out with `where=`. With a
    mask comes `mask_valid`, which does the same for its pixels.

    JAX has no type for text, so that stays a NumPy array, of this process's rows. Pop it before `jit`.
    """

    spec: dict[str, Any]
    """The global shape, the type and the sharding of each array but text, as `jax.jit(...).lower` takes them.

    An array that follows a `bucket` step has a list of them, one for each bucket.
    """

    specs: list[dict[str, jax.ShapeDtypeStruct]]
    """The `spec` of each bucket's batches, to compile them all ahead. Without buckets there is one."""

    host: _loader.Loader
    """This process's loader, for its `classes`, `skipped` and `stats()`. Its position runs ahead of this one's."""

    def __init__(
        self,
        recipe: Recipe,
        source: Path | Iterable[Path] | Items,
        *,
        sharding: NamedSharding | None = None,
        device_prefetch: int = 2,
        **options: Unpack[LoaderOptions],
    ) -> None:
        if options.get("shard") is not None:
            raise ConfigError("shard cannot be given: each process's follows from the sharding")
        if device_prefetch < 0:
            raise ConfigError(f"device_prefetch cannot be {device_prefetch}")
        if sharding is None:
            sharding = NamedSharding(Mesh(np.array(jax.devices()), "batch"), PartitionSpec("batch"))
        sharding = _of_rows(sharding)
        index, count, pieces = _share(sharding)
        options["shard"] = index, count
        self.host = _loader.Loader(recipe, source, **options)
        rows = self.host.spec["valid"].shape[0]
        if rows % pieces:
            self.host.close()
            raise ConfigError(f"batch_size must be a multiple of {pieces} to be split over the devices, not {rows}")
        self._masks = self.host._layout.each("mask")
        for mask in self._masks:
            if f"{mask}_valid" in self.host.spec:
                self.host.close()
                raise ConfigError(f'the array "{mask}_valid" comes with a mask: give the recipe\'s own another name')
        self.sharding, self._global_rows = sharding, rows * count
        self.specs = [self._global_spec(spec) for spec in self.host.specs]
        self.spec = {
            name: first if all(spec[name] == first for spec in self.specs) else [spec[name] for spec in self.specs]
            for name, first in self.specs[0].items()
        }
        self._rows = WeightedRows(self.host)
        self._device_prefetch = device_prefetch
        self._sent: deque[_Sent] = deque()
        self._laps = 0
        self._state = self.host.state_dict()

    def _global_spec(self, spec: Mapping[str, ArraySpec]) -> dict[str, jax.ShapeDtypeStruct]:
        arrays = {name: array for name, array in spec.items() if not is_text(array)}
        arrays.update({f"{mask}_valid": ArraySpec(spec[mask].shape, np.dtype(bool)) for mask in self._masks})
        return {
            name: jax.ShapeDtypeStruct(
                self._global_shape(array.shape), jax.dtypes.canonicalize_dtype(array.dtype), sharding=self.sharding
            )
            for name, array in arrays.items()
        }

    def _global_shape(self, own: tuple[int, ...]) -> tuple[int, ...]:
        return self._global_rows, *own[1:]

    def __repr__(self) -> str:
        return f"<fixpix.jax.Loader of {self.host._source}>"

    def __iter__(self) -> Iterator[dict[str, Any]]:
        lap = self._laps
        while lap == self._laps:  # another loop may take the last batch
            self._send_ahead()
            if not self._sent:
                return
            arrays, self._state, ended = self._sent.popleft()
            self._laps += ended
            yield arrays

    def __len__(self) -> int:
        return len(self.host)

    def __bool__(self) -> bool:
        return True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Ends the engine, and frees the batches that wait on the devices."""
        self._sent.clear()
        self.host.close()

    @property
    def epoch(self) -> int:
        """The epoch of the next batch, counting from 0."""
        return int(self._state["epoch"])

    def state_dict(self) -> dict[str, Any]:
        """Returns the position after the last batch that was handed over. It is the same in every process."""
        return dict(self._state)

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        """Moves to a saved position. One of another recipe, source, seed or order is refused."""
        self.host.load_state_dict(state)
        self._sent.clear()
        self._state = self.host.state_dict()

    def _send_ahead(self) -> None:
        """Starts transfers, into the next epoch if need be. JAX does not wait for them, so this needs no thread."""
        expected = self._sent[-1].state if self._sent else self._state
        if self.host.state_dict() != expected:  # an exception came between taking a batch and sending it
            self.host.load_state_dict(expected)
        try:
            while len(self._sent) <= self._device_prefetch and self.host.remaining != 0:
                ends_loop = self.host.remaining == 1
                batch = self._ready(next(iter(self.host)))
                arrays = {
                    name: jax.make_array_from_process_local_data(self.sharding, array, self._global_shape(array.shape))
                    for name, array in batch.items()
                    if name in self.spec
                }
                texts = {name: array.copy() for name, array in batch.items() if is_text(array)}  # a view keeps it all
                self._sent.append(_Sent({**arrays, **texts}, self.host.state_dict(), ends_loop))
        except SampleError:
            if not self._sent:  # otherwise it is met again, after the batches before it
                raise

    def _ready(self, batch: Batch) -> Batch:
        narrowed = {name: _narrow(batch, name, self.specs[0][name].dtype) for name in batch if name in self.spec}
        batch = self._rows.ready({**batch, **narrowed})
        for mask in self._masks:
            batch[f"{mask}_valid"] = labelled_pixels(self.host, batch, mask)
        return batch


def _of_rows(sharding: NamedSharding) -> NamedSharding:
    """Returns a sharding without the axes that it leaves whole, so that it suits arrays of every rank."""
    if not isinstance(sharding, NamedSharding) or any(axis not in (None, ()) for axis in sharding.spec[1:]):
        raise ConfigError(f"sharding must be a NamedSharding that splits the batch's first axis alone, not {sharding}")
    return NamedSharding(sharding.mesh, PartitionSpec(*sharding.spec[:1]), memory_kind=sharding.memory_kind)


def _share(sharding: NamedSharding) -> tuple[int, int, int]:
    """Returns this process's shard, the number of shards, and the number of pieces that each is cut into.

    Processes whose devices hold the same rows, as when a model is split over hosts, get the same shard.
    """
    starts = defaultdict(set)
    for device, (rows,) in sharding.devices_indices_map((sharding.mesh.size,)).items():
        starts[device.process_index].add(rows.start or 0)
    mine = sorted(starts.get(jax.process_index(), ()))
    shards = sorted(map(list, {tuple(sorted(held)) for held in starts.values()}))
    if {len(shard) for shard in shards} != {len(mine)} or len(set().union(*shards)) != len(shards) * len(mine):
        raise ConfigError(f"processes must hold equally many rows, and either the same or none in common: {sharding}")
    return shards.index(mine), len(shards), len(mine)


def _narrow(batch: Batch, name: str, dtype: np.dtype[Any]) -> NDArray[Any]:
    """Returns an array in JAX's type for it. JAX itself would wrap an int64 that does not fit, and say nothing."""
    array = batch[name]
    narrow = array.astype(dtype, copy=False)
    if narrow is not array and len(lost := np.argwhere(narrow != array)):
        value, index = array[tuple(lost[0])], int(batch["index"][lost[0][0]])
        raise SampleError(f"sample {index}: {name} is {value}, which needs JAX's option jax_enable_x64", index)
    return narrow
