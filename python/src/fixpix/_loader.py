"""Batches of a data set."""

from __future__ import annotations

import base64
import json
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._arrays import ArraySpec, Batch, Layout
from ._engine import Connection, Engine, Message
from ._errors import ConfigError, SampleError, sample_error
from ._log import log, log_lost_boxes
from ._object_session import ObjectSession
from ._op import to_json
from ._options import LoaderOptions, Path, Recipe, check_order, opening, paths_of
from ._samples import whole
from ._session import Client, Session, borrow
from ._sheet import Sheet
from ._tables import Items, as_table

if TYPE_CHECKING:
    from typing_extensions import Unpack


class _Position(NamedTuple):
    state: str
    epoch: int
    remaining: int  # -1 for no end
    laps: int  # how often a loop's last batch has been handed over


class LeftPass(NamedTuple):
    """How far an adapter's latest pass has come."""

    began: _Position
    stopped: _Position
    peeked: bool  # it is the first pass since `began`, and has taken one batch


class Loader(Client):
    """Makes batches of a source: dicts of NumPy arrays whose shapes never change, other than among a recipe's buckets.

    `recipe` is a path, a preset's name, a dict, or a list of `fixpix.ops`. `source` is a path, a pattern, a list
    of them, or any object with a length and items, such as a Hugging Face data set or a list of `(path, label)`.
    The keywords are the options of `fixpix run`, with `batch_size` for `--batch`; None is the default.

    A loop takes the rest of the current epoch, or of all `epochs` if that is given. After a `break` or an exception,
    the next loop goes on where that one stopped. A batch that is kept is never overwritten.
    """

    spec: dict[str, ArraySpec]
    """The shape and the type of each of a batch's arrays."""

    specs: list[dict[str, ArraySpec]]
    """The `spec` of each bucket's batches, in the order of the recipe's sizes. Without buckets there is one."""

    classes: list[str]
    """The names of the source's classes, if it has any."""

    category_ids: NDArray[np.int64]
    """COCO's own id for each label, as in `category_ids[labels]`, or -1. It is empty for other formats."""

    skipped: dict[int, SampleError]
    """The bad samples that `on_error="skip"` has met so far, by index."""

    def __init__(self, recipe: Recipe, source: Path | Iterable[Path] | Items, **options: Unpack[LoaderOptions]) -> None:
        opened = self._open(_session(recipe, source, options))
        self._layout = Layout(opened, batched=True)
        self._position = _Position(**opened["position"], laps=0)
        self._length = self._position.remaining
        self.spec, self.specs = self._layout.spec(), self._layout.specs()
        self.classes = opened.get("classes", [])
        self.category_ids = np.array(opened.get("category_ids", []), np.int64)
        self.skipped = {}
        self._source: str = opened["source"]
        self._boxes_lost = self._boxes_logged = 0

        # For the adapters.
        self._class_count = int(options.get("num_classes") or 0)
        if self.classes and not self._class_count:
            self._class_count = opened.get("first_label", 0) + len(self.classes)
        self._mask_fill: int | None = opened.get("mask_fill")
        self._sharded = options.get("shard") is not None
        self._left: LeftPass | None = None

    def __repr__(self) -> str:
        return f"<fixpix.Loader of {self._source}>"

    def __iter__(self) -> Iterator[Batch]:
        return _Loop(self)

    def __len__(self) -> int:
        """Returns the number of batches in a whole loop, wherever the loader stands."""
        if self._length < 0:
            raise TypeError("an endless loader has no length, unless it is given epochs")
        return self._length

    def __bool__(self) -> bool:
        return True

    @property
    def epoch(self) -> int:
        """The epoch of the next batch, counting from 0."""
        return self._position.epoch

    @property
    def remaining(self) -> int | None:
        """The number of batches that a loop would get if it started now, or None if it would never end."""
        return None if self._length < 0 else self._position.remaining

    def state_dict(self) -> dict[str, Any]:
        """Returns the position after the last batch that was handed over, as plain JSON data."""
        state: dict[str, Any] = json.loads(self._position.state)
        return state

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        """Moves to a saved position. One of another recipe, source, seed or order is refused."""
        self._seek({"seek": to_json(state)})

    def seek_epoch(self, epoch: int) -> None:
        """Moves to the start of an epoch, earlier or later. It has the same batches as in a run from the first."""
        self._seek({"epoch": whole("epoch", epoch)})

    def _seek(self, request: Message) -> None:
        with self._session.turn:
            reply = self._session.call(request)
            self._position = _Position(**reply["position"], laps=self._position.laps)
            self._left = None

    def stats(self) -> dict[str, Any]:
        """Returns this process's counts, times in seconds and `hit_rate`, and a `summary` that names what limits it."""
        with self._session.turn:
            stats: dict[str, Any] = self._session.call({"stats": True})["stats"]
        return stats

    def preview(self, count: int = 6, *, index: int | None = None, epoch: int | None = None) -> Sheet:
        """Returns a contact sheet with the loader's own draws, and targets drawn on. The position does not move.

        It shows `count` samples from all over the source, or from `index` on. Each is shown as it is stored, and then
        as in successive epochs from `epoch`, by default the current one.
        """
        given = {"count": count, "index": index, "epoch": self.epoch if epoch is None else epoch}
        request = {name: whole(name, value) for name, value in given.items() if value is not None}
        if count < 1:
            raise ConfigError(f"count must be at least 1, not {count}")
        with self._session.turn:
            reply = self._session.call({"preview": {**request, "seed": int(self.state_dict()["seed"])}})
        return Sheet(base64.b64decode(reply["sheet"]))

    def _batch_at(self, position: _Position) -> tuple[Batch, _Position]:
        """Returns the batch at a position, and the position after it. The loader's own does not move."""
        with self._session.turn:
            reply = self._session.use(lambda engine, connection: self._fetch(engine, connection, position))
            self._session.checked(reply)
            batch, after = reply["batch"], _Position(**reply["position"], laps=position.laps + ("last" in reply))
            self._note_skipped(reply.get("skipped", ()))
            self._note_lost_boxes(self._layout.boxes_lost(batch), ends_epoch=after.epoch != position.epoch)
        return batch, after

    def _fetch(self, engine: Engine, connection: Connection, position: _Position) -> Message:
        """Asks for the batch at a position, and returns the reply with that batch in it."""
        reply = connection.call(engine, {"next": position.state})
        for block in borrow(engine, connection, reply):
            reply["batch"] = self._layout.views(block, reply)
        return reply

    def _note_lost_boxes(self, count: int, *, ends_epoch: bool) -> None:
        """Logs the first loss, and then the total after each epoch that has added to it."""
        self._boxes_lost += count
        if self._boxes_lost > self._boxes_logged and (ends_epoch or not self._boxes_logged):
            self._boxes_logged = self._boxes_lost
            log_lost_boxes(self._boxes_lost)

    def _note_skipped(self, faults: Iterable[Message]) -> None:
        for error in map(sample_error, faults):
            if error.index not in self.skipped:
                log.warning("fixpix: skipped %s", error)
            self.skipped[error.index] = error


def _session(recipe: Recipe, source: object, options: Mapping[str, Any]) -> Session:
    paths, ordered = paths_of(source), isinstance(source, tuple)
    message = opening(recipe, options, paths or ())
    if paths is None:
        return ObjectSession({"open_loader": message}, as_table(source), options, ordered=ordered)
    if not ordered:
        check_order(lambda: paths, message["options"])
    return Session({"open_loader": message})


class _Loop(Iterator[Batch]):
    """One loop over a loader. Unlike a generator, it outlives an exception.

    It ends with the lap that it began in, even if another loop takes that lap's last batch.
    """

    def __init__(self, loader: Loader) -> None:
        self._loader = loader
        self._lap: int | None = None

    def __next__(self) -> Batch:
        loader = self._loader
        before = after = None
        try:
            with loader._session.turn:
                before = loader._position
                if self._lap is None:
                    self._lap = before.laps
                if self._lap != before.laps or before.remaining == 0:
                    self._lap = -1
                    raise StopIteration
                batch, after = loader._batch_at(before)
                loader._position = after
            return batch
        except BaseException:
            if before is not None and loader._position is after:  # Ctrl-C came at the last moment
                loader._position = before
            raise
