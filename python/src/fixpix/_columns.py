"""Which of a table's columns holds each of a sample's targets."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from ._engine import Message
from ._errors import ConfigError
from ._pictures import is_pillow
from ._tables import Row, cell, columns_of, is_list

MULTI_HOT = "multi_hot"

# The usual names, without case or punctuation, the likeliest first.
_IMAGES = "image img imagepath imagefile filename filepath file path imgpath jpg png webp pixelvalues 0".split()
_LABELS = "label labels labelid classid class cls categoryid category target classname labelname y".split()
_MASKS = "mask maskpath segmentationmask segmentation annotation label labels 1".split()
_BOX_LABELS = "boxlabels category categories categoryid label labels class classes name".split()
_CAPTIONS = "captions text prompt txt".split()


def _key(column: str) -> str:
    return re.sub("[^a-z0-9]", "", column.lower())


def _is_picture(value: Any) -> bool:
    if isinstance(value, str):
        return re.search(r"\.(jpe?g|png|webp|bmp|gif|tiff?)$", value, re.I) is not None
    if isinstance(value, (bytes, os.PathLike, Mapping)) or is_pillow(value):
        return True
    return getattr(value, "ndim", 0) >= 2 or is_list(value) and len(value) > 0 and is_list(value[0])


def _is_one_number(value: Any) -> bool:
    return isinstance(value, np.ndarray) and value.size == 1


class Columns:
    """Chooses by the first rows, the recipe's needs and the option `field`. What is in doubt is refused."""

    def __init__(self, rows: Sequence[Row], needs: Message, extras: Iterable[str], field: Mapping[str, str]) -> None:
        self._field = field
        self._examples: dict[str, Any] = {name: None for row in rows for name in columns_of(row)}
        for name in self._examples:
            values = [value for row in rows if (value := cell(row, name)) is not None]
            self._examples[name] = values[0] if values else None
        self.chosen: list[str] = []
        self._choose(needs, list(extras))
        del self._examples

    def _choose(self, needs: Message, extras: list[str]) -> None:
        pictures = [name for name, value in self._examples.items() if _is_picture(value)]
        self.images = {name: self._need(name, self._named([_key(name)])) for name in needs["images"] or ()}
        self.image = self._need("image", self._named(_IMAGES, pictures) or self._named(_IMAGES) or self._only(pictures))
        self.mask = self._need("mask", self._named(_MASKS, pictures) or self._only(pictures)) if needs["mask"] else None
        self.boxes = self.box_labels = self.box_masks = self.keypoints = None
        of_boxes = needs["box_extras"] or ()
        if needs["boxes"] and self._field.get("boxes") != "":
            self.boxes = self._need("boxes", self._only(n for n in self._examples if re.search("box(es)?$", _key(n))))
            self.box_labels = self._take("box_labels", self._beside_boxes(_BOX_LABELS))
            if needs["box_masks"]:
                self.box_masks = self._need("box_masks", self._beside_boxes(["boxmasks", "masks"]))
            if needs["keypoints"]:
                self.keypoints = self._need("keypoints", self._beside_boxes(["keypoints"]))
        self.extras = {}
        for name in extras:
            if name in of_boxes:
                if self.boxes:
                    self.extras[name] = self._need(name, self._beside_boxes([_key(name)]))
            elif name != MULTI_HOT or name in self._examples or name in self._field:
                usual = self._named([_key(name), *(_CAPTIONS if name == "caption" else ())])
                self.extras[name] = self._need(name, usual or self._named(["1"]))
        if needs["crowds"] and "iscrowd" not in self.extras:
            if crowds := self._take("iscrowd", self._beside_boxes(["iscrowd"])):
                self.extras["iscrowd"] = crowds
        self.several = MULTI_HOT in extras and MULTI_HOT not in self.extras
        self.label = self._take("label", None if "label" in self._field else self._label(pictures))
        if self.several and not self.label:
            raise self._doubt("label")
        example: Any = self._examples.get(self.label or "")
        if is_list(example) and np.size(example) != 1 and not self.several:
            raise ConfigError(
                f"{self.label!r} has several labels for an image: declare the extra {MULTI_HOT} in the recipe, "
                'or give field={"label": ""} for none'
            )

    def _label(self, pictures: list[str]) -> str | None:
        plain = [name for name in self._examples if name not in pictures or _is_one_number(self._examples[name])]
        plain = [name for name in plain if "." not in name and not isinstance(self._examples[name], (bytes, Mapping))]
        usual = self._named([*_LABELS, "1"], plain) or self._named(["1"], self._examples if self.several else ())
        likely = [name for name in plain if name not in self.chosen and re.search("label|class", _key(name))]
        if usual is None and len(likely) > 1:
            raise self._doubt("label")
        return usual or self._only(likely)

    def _named(self, keys: Iterable[str], among: Iterable[str] | None = None) -> str | None:
        free = {_key(name): name for name in (self._examples if among is None else among) if name not in self.chosen}
        return next((free[key] for key in keys if key in free), None)

    def _only(self, names: Iterable[str]) -> str | None:
        free = [name for name in names if name not in self.chosen]
        return free[0] if len(free) == 1 else None

    def _beside_boxes(self, keys: Iterable[str]) -> str | None:
        group = _key((self.boxes or "").rpartition(".")[0])
        return self._named(
            [group + key for key in keys],
            [n for n, value in self._examples.items() if np.iterable(value) and not isinstance(value, str)],
        )

    def _take(self, role: str, usual: str | None) -> str | None:
        name = self._field.get(role, usual)
        if name and name not in self._examples:
            raise ConfigError(f"the {role} should be in {name!r}, but the items have only {list(self._examples)}")
        if name:
            self.chosen.append(name)
        return name or None

    def _need(self, role: str, usual: str | None) -> str:
        name = self._take(role, usual)
        if name is None:
            raise self._doubt(role)
        return name

    def _doubt(self, role: str) -> ConfigError:
        none = f', or field={{"{role}": ""}} if none does' if role in ("label", "boxes") else ""
        return ConfigError(
            f'which of {list(self._examples)} holds the {role}? Say so with field={{"{role}": NAME}}{none}'
        )
