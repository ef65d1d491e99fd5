"""A recipe, for samples that are already in Python."""

from __future__ import annotations

import secrets
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Protocol, SupportsIndex

import numpy as np

from ._arrays import ArraySpec, Batch, Layout, aligned_copy
from ._engine import Connection, Engine, Message
from ._errors import ConfigError, SampleError
from ._inbox import deposit, mapped
from ._log import log_lost_boxes
from ._options import Recipe, RecipeOptions, opening
from ._samples import Extras, Part, Picture, Targets, flatten, whole
from ._session import Client, Session, checked

if TYPE_CHECKING:
    from typing_extensions import Unpack

_SEED_BITS = 31  # so that a drawn seed survives JAX's int32


class Partners(Protocol):
    """Samples by index: each a dict of an "image" and its targets, or an image alone."""

    def __len__(self) -> int: ...
    def __getitem__(self, index: int, /) -> Any: ...


class Pipeline(Client):
    """Takes one sample at a time through a recipe. Many threads may call it at once.

    `recipe` is a path, a preset's name, a dict, or a list of `fixpix.ops`. Steps that mix samples, such as MixUp,
    take the others from `partners`.
    """

    spec: dict[str, ArraySpec]
    """The shape and the type of each of a result's arrays."""

    def __init__(self, recipe: Recipe, *, partners: Partners | None = None, **options: Unpack[RecipeOptions]) -> None:
        opened = self._open(Session({"open_pipeline": opening(recipe, options)}))
        self._layout = Layout(opened, batched=False)
        self._extras: Extras = opened.get("extras", {})
        self._partners = partners
        self._has_lost_boxes = False
        self.spec = self._layout.spec()
        if opened.get("mixes") and partners is None:
            self.close()
            raise ConfigError("the recipe mixes samples, so the pipeline needs partners=, a sequence of samples")

    def __call__(
        self,
        image: Picture,
        *,
        seed: SupportsIndex | None = None,
        epoch: SupportsIndex | None = None,
        index: SupportsIndex | None = None,
        view: SupportsIndex | None = None,
        **targets: Unpack[Targets],
    ) -> Batch:
        """Returns the row that a loader would give this sample: a batch's arrays, without their first axis.

        `image` is a file's bytes, or an array of [height, width, channels]. The seed, the epoch, the index and the
        view are the key that picks the random draws, so equal keys give equal results. A part that is left out is 0.
        With no part at all, a fresh seed is drawn, and returned as the array `seed`: give it back to repeat the call.
        """
        sample = {"image": image, **targets}
        key = {"seed": seed, "epoch": epoch, "index": index, "view": view}
        given = {name: value for name, value in key.items() if value is not None}
        if given:
            return self._row(sample, given)
        if "seed" in self.spec:
            raise ConfigError('the recipe has an array named "seed", so a drawn seed cannot be returned: give seed=')
        fresh = secrets.randbits(_SEED_BITS)  # from the system, so that forked workers differ
        return {**self._row(sample, {"seed": fresh}), "seed": np.array(fresh, np.int64)}

    def _row(self, sample: Mapping[str, Any], key: Mapping[str, SupportsIndex]) -> Batch:
        fields, parts = _flatten(sample, self._extras, **{"index": 0, **key})
        if self._partners is not None:
            fields["partners"] = len(self._partners)
        reply = self._session.use(lambda engine, connection: self._apply(engine, connection, fields, parts))
        row = self._layout.views(checked(reply)["row"], reply)
        if not self._has_lost_boxes and (lost := self._layout.boxes_lost(row)):
            self._has_lost_boxes = True
            log_lost_boxes(lost)
        return row

    def _apply(self, engine: Engine, connection: Connection, fields: Message, parts: list[Part]) -> Message:
        if "row" not in connection.mappings:
            connection.mappings["row"] = mapped(connection.call(engine, {"row": True}))
        reply = _send(engine, connection, fields, parts)
        while "partner" in reply and self._partners is not None:
            partner = self._partners[reply["partner"]]
            sample = partner if isinstance(partner, Mapping) else {"image": partner}
            reply = _send(engine, connection, *_flatten(sample, self._extras, index=reply["partner"]))
        if "error" not in reply:
            reply["row"] = aligned_copy(np.asarray(connection.mappings["row"]))
        return reply


def _flatten(sample: Mapping[str, Any], extras: Extras, **key: SupportsIndex) -> tuple[Message, list[Part]]:
    try:
        if sample.get("image") is None:
            raise ValueError("there is no image")
        fields, parts = flatten(sample, extras)
        return {**fields, **{name: whole(name, value) for name, value in key.items()}}, parts
    except ValueError as error:
        index, name = whole("index", key["index"]), str(sample.get("name") or "")
        title = f"sample {index} ({name})" if name else f"sample {index}"
        raise SampleError(f"{title}: {error}", index, name) from None


def _send(engine: Engine, connection: Connection, fields: Message, parts: list[Part]) -> Message:
    return connection.call(engine, {"sample": {**fields, "parts": deposit(engine, connection, parts)}})
