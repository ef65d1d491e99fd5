"""The examples that run in one process: each learns, compiles its step once, and ignores padding."""

import numpy as np
import pytest
from support import png

import fixpix


def last_batch(recipe, source, rows):
    """Returns an epoch's padded last batch, and the same cut to its valid rows, as other loaders give it."""
    *_, padded = fixpix.Loader(recipe, source, batch_size=rows)
    assert 0 < padded["valid"].sum() < rows
    return padded, {name: array[padded["valid"]] for name, array in padded.items()}


def test_jax_classifier(photos, compilations):
    pytest.importorskip("jax")
    import jax_classifier as example

    losses = example.train(photos, epochs=10)
    assert losses[-1] < losses[0] / 2
    assert compilations() == 1

    padded, ragged = last_batch(example.RECIPE, photos, 32)
    padded["image"][~padded["valid"]], padded["label"][~padded["valid"]] = 9, 1
    weights = example.initial_weights(250)
    masked, _ = example.train_step(weights, padded)
    before = compilations()
    cut, _ = example.train_step(weights, ragged)
    assert compilations() == before + 1
    np.testing.assert_allclose(masked["dense"], cut["dense"], atol=1e-6)


def test_jax_buckets(tmp_path, compilations):
    pytest.importorskip("jax")
    import jax_buckets as example

    random = np.random.default_rng(0)
    for i, width in enumerate(np.geomspace(15, 240, 45).astype(int)):
        image = random.integers(0, 200, (3600 // width, width, 3), np.uint8)
        image[..., i % 2] += 50
        (tmp_path / str(i % 2)).mkdir(exist_ok=True)
        (tmp_path / str(i % 2) / f"{i}.png").write_bytes(png(image))
    losses = example.train(tmp_path, epochs=10)
    assert losses[-1] < losses[0] / 2
    assert compilations() == len(example.SIZES)


def test_jax_naflex(tmp_path, compilations):
    pytest.importorskip("jax")
    import jax_naflex as example

    random = np.random.default_rng(0)
    for i, width in enumerate(np.geomspace(4, 900, 45).astype(int)):
        image = random.integers(0, 200, (3600 // width, width, 3), np.uint8)
        image[..., i % 2] += 50
        (tmp_path / str(i % 2)).mkdir(exist_ok=True)
        (tmp_path / str(i % 2) / f"{i}.png").write_bytes(png(image))
    losses = example.train(tmp_path, epochs=10)
    assert losses[-1] < losses[0] / 2
    assert compilations() == 1

    (batch,) = fixpix.Loader(example.MODEL, tmp_path, batch_size=45)
    assert len(np.unique(batch["patch_grid"], axis=0)) > 15 and not batch["patch_valid"].all()
    weights = {**example.initial_weights(2), "head": np.ones((example.WIDTH, 2)).cumsum(axis=0)}
    want = example.logits_of(weights, batch)
    batch["image"][~batch["patch_valid"]] = 9
    np.testing.assert_array_equal(example.logits_of(weights, batch), want)


def test_keras_segmentation(corpus, compilations):
    keras = pytest.importorskip("keras")
    import keras_segmentation as example

    voc = corpus / "detection" / "voc"
    keras.utils.set_random_seed(0)
    losses = example.train(voc, classes=21, epochs=20)
    assert losses[-1] < losses[0] / 2
    assert compilations() == 1

    _, ragged = last_batch(example.RECIPE, voc, 8)
    *_, padded = fixpix.tensorflow.for_fit(fixpix.Loader(example.RECIPE, voc, batch_size=8))
    model, counts = example.make_model(21), ragged["mask"] != 255
    loss = model.test_on_batch(*padded)
    cut = ragged["image"], ragged["mask"] * counts, counts / counts.mean()
    assert model.test_on_batch(*cut) == pytest.approx(loss, rel=1e-5)
    assert compilations() == 3
