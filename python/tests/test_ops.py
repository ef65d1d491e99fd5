"""The generated op classes, against the engine."""

import inspect
import json
import pickle
import re
from typing import get_args

import numpy as np
import pytest
from support import RECIPE, freeze, frozen, pixels

import fixpix
from fixpix import ops

CLASSES = [c for c in vars(ops).values() if isinstance(c, type) and issubclass(c, ops.Op) and c is not ops.Op]

QUAD = [(0, 0), (1, 9), (8, 8), (9, 0)]

# Values to try for each type. The engine has to take one of each list.
VALUES = {
    "bool": [True],
    "int": [3, 1],
    "float": [0.25, 255],
    "str": ["other"],
    "Size": [(16, 12), (48, 40)],
    "Point": [(0.25, 0.125)],
    "Range": [(0.25, 0.5), (2, 4), (3, 5)],
    "Rect": [(1, 2, 20, 22.5)],
    "Spread": [0.25, (0.25, 0.5)],
    "Arg": [ops.Arg("given")],
    "Sequence[float]": [[0.5, 0.25, 0.125], [1.0]],
    "Sequence[Sequence[int]]": [[[1, 2], [2, 2]]],
    "Sequence[Sequence[float]]": [[[1, 0, 2], [0, 1, 3]], [[1, 0, 2], [0, 1, 3], [0, 0, 1]]],
    "Sequence[Point]": [QUAD],
    "Sequence[Size]": [[(16, 12), (8, 24)]],
    "Sequence[Step]": [[ops.Flip()]],
}

# Arguments that others go with, in the ops that have several forms.
FORMS = {
    ops.ResizeToFit: [{"multiple": 1, "snap": "up"}, {"within": (16, 12)}],
    ops.SlidingWindow: [{"size": 24}],
    ops.Warp: [{"size": 8}, {"size": 8, "quad": QUAD}, {"size": 8, "landmarks": QUAD, "template": QUAD}],
    ops.Tile: [{"size": (8, 8), "max_tiles": 4, "thumbnail": "first"}, {"size": (8, 8), "rule": "aspect"}],
}

# The ops that cannot have a probability, and the arguments that each needs.
ALWAYS = {
    ops.Bucket: {},
    ops.Crops: {},
    ops.EvalOnly: {},
    ops.Normalize: {"mean": 0.5, "std": 0.5},
    ops.Patchify: {"size": 4},
    ops.Rescale: {"scale": 2},
    ops.SlidingWindow: {"size": 8},
    ops.SplitPair: {"target": "other"},
    ops.Standardize: {},
    ops.Tile: {"size": 8, "max_tiles": 4},
    ops.TrainingOnly: {},
}


def choices(annotation):
    """Returns a list of values for each type that an annotation allows."""
    return [VALUES.get(name) or get_args(getattr(ops, name)) for name in annotation.split(" | ")[:-1]]


def refusal(op):
    recipe = {"version": 2, "input": {"size": (32, 32)}, "steps": [op, ops.Resize(size=(8, 8))]}
    if isinstance(op, (ops.Patchify, ops.Tile)):
        recipe["steps"].reverse()
    if isinstance(op, ops.Crops):
        recipe["steps"].append(ops.Rotate(degrees=ops.Arg("angles")))
    if isinstance(op, ops.Bucket):
        recipe["steps"].pop()
    if isinstance(op, ops.SplitPair):
        recipe["targets"] = {"images": [{"name": "other"}]}
    if isinstance(op, ops.CoarseDropout):
        recipe["targets"] = {"mask": {}}
    if isinstance(op, ops.ForOutput):
        recipe["branches"] = {"crops": {"count": 4, "steps": recipe.pop("steps")}}
    try:
        fixpix.Pipeline(recipe, partners=[]).close()
    except fixpix.ConfigError as error:
        return str(error)


def completed(cls, given):
    """Returns the engine's objection to some arguments, once those that it asks for have been added."""
    parameters = inspect.signature(cls).parameters
    if any(not refusal(cls(**{**form, **given})) for form in FORMS.get(cls, [])):
        return None
    error = refusal(cls(**given))
    if error and "unknown value" in error:  # which no further argument mends
        return error
    for name, parameter in parameters.items():
        if error and name not in given and re.search(rf"\b{name}\b", error.partition("steps[")[2].partition(".")[2]):
            if any(not completed(cls, {**given, name: value}) for value in choices(parameter.annotation)[0]):
                return None
    return error


@pytest.mark.parametrize("cls", CLASSES, ids=lambda cls: cls.__name__)
def test_the_engine_takes_every_argument(cls):
    assert cls.__doc__.startswith(cls.__name__ + " ")
    parameters = inspect.signature(cls).parameters
    for name, parameter in parameters.items():
        if name == "probability" and cls in ALWAYS:
            assert "probability: this step cannot have one" in refusal(cls(probability=0.5, **ALWAYS[cls]))
            continue
        for values in choices(parameter.annotation):
            assert any(not completed(cls, {name: value}) for value in values), completed(cls, {name: values[0]})


def test_the_engine_takes_every_word():
    users = {}
    for cls in CLASSES:
        for name, parameter in inspect.signature(cls).parameters.items():
            if (kind := parameter.annotation.split(" | ")[0]) not in VALUES:
                users.setdefault(kind, []).append((cls, name))
    assert len(users) > 5
    for kind, places in users.items():
        for word in get_args(getattr(ops, kind)):  # warps take only some methods
            assert any(not completed(cls, {name: word}) for cls, name in places), (kind, word)


def test_steps_are_a_recipe(photos):
    steps = [
        ops.RandomResizedCrop(size=(24, 20)),
        ops.RandomFlip(),
        ops.Normalize(mean=np.array([0.485, 0.456, 0.406]), std=(0.229, 0.224, 0.225)),
    ]
    want = freeze(fixpix.Loader({"version": 2, "steps": RECIPE["steps"]}, photos, batch_size=8))
    for recipe in steps, tuple(steps), [steps[0], "random_flip", RECIPE["steps"][2]], pickle.loads(pickle.dumps(steps)):
        assert freeze(fixpix.Loader(recipe, photos, batch_size=8)) == want
    within = fixpix.Loader({**RECIPE, "steps": steps}, photos, batch_size=8)
    assert freeze(within) == freeze(fixpix.Loader(RECIPE, photos, batch_size=8))


def test_a_list_has_the_defaults_that_the_classes_describe():
    def resized(**antialias):
        return frozen(fixpix.Pipeline(ops.Resize(size=(8, 8), **antialias))(pixels(0), seed=0))

    assert resized() == resized(antialias=True) != resized(antialias=False)


def test_nested_steps_and_run_time_arguments():
    crop = ops.CropAt(center=ops.Arg("at"), size=(4, 6))
    pipeline = fixpix.Pipeline([crop, ops.RandomApply(probability=1, steps=[ops.OneOf(steps=[ops.Invert()])])])
    row = pipeline(pixels(1), args={"at": (10, 20)})
    assert np.array_equal(row["image"], 255 - pixels(1)[8:12, 17:23])


def test_one_side_and_a_probability_stand_for_their_long_forms():
    short = fixpix.Pipeline([ops.Resize(size=ops.Arg("side")), ops.Invert(probability=0.5), ops.CenterCrop(size=8)])
    long = fixpix.Pipeline(
        [ops.Resize(size=(9, 9)), ops.RandomApply(steps=[ops.Invert()]), ops.CenterCrop(size=(8, 8))]
    )
    for seed in range(8):
        assert frozen(short(pixels(0), seed=seed, args={"side": 9})) == frozen(long(pixels(0), seed=seed))


def test_repr_and_plain_data():
    text = "RandomApply(steps=[CropAt(center=Arg('at'), size=(4, 6)), Flip(mode='vertical'), Invert()])"
    op = eval(text, vars(ops))
    assert repr(op) == text
    steps = [{"crop_at": {"center": {"arg": "at"}, "size": [4, 6]}}, {"flip": {"mode": "vertical"}}, {"invert": {}}]
    assert json.dumps(op.to_dict()) == json.dumps({"random_apply": {"steps": steps}})
    assert ops.Resize(size=(4, 6)) == ops.Resize(size=[4, 6], method=None) != ops.Resize(size=(6, 4))


def test_mistakes_are_named():
    with pytest.raises(TypeError, match="sise"):
        ops.Resize(sise=(8, 8))
    with pytest.raises(fixpix.ConfigError, match="Resize: method cannot be 'cubic', only .*'bicubic'"):
        ops.Resize(method="cubic")
    with pytest.raises(TypeError, match=r"Resize: size: \{8\} is not"):
        ops.Resize(size={8})
    with pytest.raises(TypeError, match=r"a step is Flip\(\)"):
        fixpix.Pipeline([ops.Flip])
    for size in 8.5, (8, 0), (8, 8.5), "big", (8, float("nan")):
        with pytest.raises(fixpix.ConfigError, match=r"steps\[1\].resize.size"):
            fixpix.Pipeline([ops.Flip(), ops.Resize(size=size)])


def test_boxes_with_scores_are_not_read_as_more_boxes():
    pipeline = fixpix.Pipeline([ops.Crops(max=8), ops.CropAndResize(box=ops.Arg("box"), format="xywh", size=4)])
    found = np.tile([1, 1, 3, 3, 0.9], (4, 1))
    assert pipeline(pixels(0), args={"box": found[:, :4]})["crop_valid"].sum() == 4
    with pytest.raises(fixpix.SampleError, match=r"has the shape \[4 5\], but each value's is \[4\]"):
        pipeline(pixels(0), args={"box": found})
