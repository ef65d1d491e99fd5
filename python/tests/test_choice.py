"""Choosing samples, from files and from objects."""

from collections import Counter

import numpy as np
import pytest
from support import RECIPE, SAMPLES, pixels, png

import fixpix
from fixpix._examples import Examples


class Lazy:
    def __init__(self, items):
        self.items = items

    def __len__(self):
        return len(self.items)

    def __getitem__(self, index):
        return self.items[index]


def rows(loader, name):
    return np.concatenate([batch[name][batch["valid"]] for batch in loader]).tolist()


@pytest.fixture
def items():
    return [
        {"image": png(pixels(i)), "label": "ab"[i >= 3], "fold": np.int64(i % 3), "w": i % 2 / 2} for i in range(12)
    ]


@pytest.mark.parametrize("kind", [list, Lazy])
def test_a_holdout_of_paths_is_that_of_their_folder(photos, kind):
    pairs = kind([(path, path.parent.name) for path in sorted(photos.glob("*/*"))])
    sizes = []
    for split in ("train", "val"):
        want = rows(fixpix.Loader(RECIPE, photos, holdout=0.25, split=split), "image")
        assert rows(fixpix.Loader(RECIPE, pairs, holdout=0.25, split=split), "image") == want
        sizes.append(len(want))
    assert sizes == [SAMPLES - 6, 6]


@pytest.mark.parametrize("kind", [list, Lazy])
def test_objects_are_chosen_by_their_columns(items, kind):
    def run(name, **options):
        return rows(fixpix.Loader(RECIPE, kind(items), **options), name)

    assert run("label", where="fold=0") == [0, 1, 1, 1]
    assert run("label", where=["fold!=0,1", "label=b"]) == [1, 1, 1]
    assert Counter(run("label", balance=True, epoch_length=36)) == {0: 18, 1: 18}
    assert Counter(run("index", weight_column="w")) == dict.fromkeys(range(1, 12, 2), 2)
    with pytest.raises(fixpix.Error, match='no column "folds"'):
        run("label", where="folds=0")


@pytest.mark.parametrize("indexes", [range(9, 13), np.arange(9, 13), (9, np.int8(10), 11, 12)])
def test_indexes_are_any_sequence(photos, indexes):
    assert rows(fixpix.Loader(RECIPE, photos, indexes=indexes), "label") == [0, 0, 1, 1]


def test_weights_and_mixes(photos):
    weights = np.arange(SAMPLES, dtype=np.float32) // 21
    assert rows(fixpix.Loader(RECIPE, photos, weights=weights, epoch_length=3), "index") == [21] * 3
    mixed = fixpix.Loader(RECIPE, [photos / "cats", photos / "dogs"], mix=(3, 1), epoch_length=44)
    assert Counter(rows(mixed, "label")) == {0: 33, 1: 11}


@pytest.mark.parametrize(
    ("options", "why"),
    [
        ({"indexes": [True, False]}, "item 0, true, is not a whole number"),
        ({"indexes": []}, "no sample is chosen"),
        ({"weights": [float("nan")] * SAMPLES}, "item 0"),
        ({"holdout": 0.2, "eval": True}, 'split="val"'),
    ],
)
def test_bad_choices(photos, options, why):
    with pytest.raises(fixpix.Error, match=why):
        fixpix.Loader(RECIPE, photos, **options)


def test_any_epoch_can_be_sought(photos):
    loader = fixpix.Loader(RECIPE, photos, batch_size=8, balance=True)
    epochs = [rows(loader, "image") for _ in range(3)]
    next(iter(loader))
    loader.seek_epoch(1)
    assert rows(loader, "image") == epochs[1] != epochs[2]
    assert rows(fixpix.Loader(RECIPE, photos, batch_size=8, balance=True, start_epoch=2), "image") == epochs[2]
    with pytest.raises(fixpix.Error, match="no epoch -1"):
        loader.seek_epoch(-1)
    assert loader.epoch == 2


def test_several_labels_are_mixed():
    recipe = {
        "version": 2,
        "targets": {"extras": [{"name": "multi_hot", "dtype": "uint8", "shape": [3]}]},
        "steps": [{"resize": {"size": [4, 4]}}, "mix_up"],
    }
    source = [(png(pixels(i)), labels) for i, labels in enumerate([["a", "c"], ["b"], ["a", "b"]])]
    hot = np.array([[1, 0, 1], [0, 1, 0], [1, 1, 0]])
    (batch,) = fixpix.Loader(recipe, source, batch_size=3)
    assert np.array_equal(batch["partner_multi_hot"], hot[batch["partner_index"]])

    examples = Examples(fixpix.Loader(recipe, source, batch_size=3), None, "multi_hot", None)
    share = batch["partner_weight"]
    want = (1 - share) * hot + share * hot[batch["partner_index"][:, 0]]
    y = examples.cut(batch)["y"]
    assert y.dtype == examples.spec["y"].dtype == np.float32
    np.testing.assert_allclose(y, want, atol=1e-6)
