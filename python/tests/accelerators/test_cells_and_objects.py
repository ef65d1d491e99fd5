"""Each adapter, on patches and tiles from a Python object."""

import numpy as np
import pytest
from support import CUT, pixels

import fixpix

ITEMS = [(pixels(i), "ab"[i % 2]) for i in range(6)]
STAND_INS = [0, 1, 2, 3, 4, 5, 0, 1]


@pytest.fixture(params=CUT)
def case(request):
    """A model, and the arrays that a padded batch should have."""
    model, shape = CUT[request.param]
    (batch,) = fixpix.Loader(model, ITEMS, batch_size=6)
    assert batch["image"].shape == (6, *shape)
    return model, {name: array[STAND_INS] for name, array in batch.items() if name not in ("valid", "index")}


def test_jax(case):
    model, want = case
    (batch,) = pytest.importorskip("fixpix.jax").Loader(model, ITEMS, batch_size=8)
    assert all(np.array_equal(batch[name], array) for name, array in want.items()) and batch["valid"].sum() == 6


def test_torch(case):
    model, want = case
    (batch,) = pytest.importorskip("fixpix.torch").Dataset(fixpix.Loader(model, ITEMS, batch_size=8))
    want["label"][6:] = -100
    assert all(np.array_equal(batch[name], array) for name, array in want.items())


def test_tensorflow(case):
    model, want = case
    names = [name for name in want if name == "image" or name.endswith("_valid")]
    loader = fixpix.Loader(model, ITEMS, batch_size=8)
    ((x, y, weight),) = pytest.importorskip("fixpix.tensorflow").for_fit(loader, x=names).as_numpy_iterator()
    assert len(x) == 2 and all(np.array_equal(array, want[name]) for name, array in zip(names, x))
    assert np.array_equal(y, want["label"]) and (weight > 0).tolist() == [True] * 6 + [False] * 2
