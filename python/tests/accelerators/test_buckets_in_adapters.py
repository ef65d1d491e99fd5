"""Each adapter, on batches of several shapes."""

import numpy as np
import pytest

import fixpix

SIZES = [(8, 8), (4, 12), (12, 4)]
RECIPE = {"version": 2, "targets": {"mask": {}}, "steps": [{"bucket": {"sizes": SIZES}}]}
ITEMS = [
    {"image": np.full((*SIZES[i % 3], 3), i, np.uint8), "mask": np.full(SIZES[i % 3], i % 2, np.uint8)}
    for i in range(12)
]


@pytest.fixture
def want():
    batches = list(fixpix.Loader(RECIPE, ITEMS, batch_size=4))
    assert [batch["image"].shape[1:3] for batch in batches] == SIZES
    return batches


def assert_same(got, want):
    got = list(got)
    assert len(got) == len(want)
    for a, b in zip(got, want):
        assert np.array_equal(a["image"], b["image"]) and np.array_equal(a["mask"], b["mask"])


def test_jax(want):
    loader = pytest.importorskip("fixpix.jax").Loader(RECIPE, ITEMS, batch_size=4)
    assert [s.shape[1:] for s in loader.spec["mask_valid"]] == SIZES and loader.spec["valid"].shape == (4,)
    got = list(loader)
    assert_same(got, want)
    for batch, spec in zip(got, loader.specs):
        assert {name: a.shape for name, a in batch.items()} == {name: s.shape for name, s in spec.items()}


def test_torch(want):
    assert_same(pytest.importorskip("fixpix.torch").Dataset(fixpix.Loader(RECIPE, ITEMS, batch_size=4)), want)


def test_tensorflow_and_keras(want):
    adapter, keras = pytest.importorskip("fixpix.tensorflow"), pytest.importorskip("keras")
    loader = fixpix.Loader(RECIPE, ITEMS, batch_size=4)
    dataset = adapter.dataset(loader)
    assert dataset.element_spec["image"].shape.as_list() == [4, None, None, 3]
    assert_same(dataset.as_numpy_iterator(), want)

    model = keras.Sequential([keras.Input((None, None, 3)), keras.layers.Conv2D(2, 1, activation="softmax")])
    model.compile("sgd", "sparse_categorical_crossentropy")
    history = model.fit(adapter.for_fit(loader), validation_data=adapter.for_evaluate(loader), verbose=0).history
    assert np.isfinite([history["loss"], history["val_loss"]]).all()
    with pytest.raises(fixpix.ConfigError, match="outputs have a shape for each bucket"):
        adapter.predict(model, loader)
    scores, index = adapter.predict(keras.Sequential([model, keras.layers.GlobalAveragePooling2D()]), loader)
    assert scores.shape == (12, 2) and sorted(index) == list(range(12))
