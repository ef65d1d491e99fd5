"""Trains a small transformer on SigLIP 2 NaFlex's patches, of any aspect ratio. Its step is compiled once.

python jax_naflex.py FOLDER        # a folder of class folders
"""

import argparse
from pathlib import Path

import jax
import jax.numpy as jnp
from jax_classifier import Arrays, on_every_device

import fixpix.jax

# A model's folder goes in the same place. Each photo is resized to at most 64 patches, and padded to that many.
MODEL = {"image_processor_type": "Siglip2ImageProcessor", "patch_size": 16, "max_num_patches": 64}
WIDTH = 32


def initial_weights(classes: int) -> Arrays:
    shapes = {"embed": (16 * 16 * 3, WIDTH), "place": (2, WIDTH), "attend": (3, WIDTH, WIDTH)}
    keys = jax.random.split(jax.random.key(0), len(shapes))
    weights = {name: jax.random.normal(key, s) / s[-2] ** 0.5 for key, (name, s) in zip(keys, shapes.items())}
    return {**weights, "head": jnp.zeros((WIDTH, classes))}


def logits_of(weights: Arrays, batch: Arrays) -> jax.Array:
    real = batch["patch_valid"]
    places = (batch["patch_positions"] + 0.5) / jnp.maximum(batch["patch_grid"][:, None], 1)  # from 0 to 1
    x = batch["image"] @ weights["embed"] + jnp.sin(places @ weights["place"])
    query, key, value = jnp.einsum("npw,kwv->knpv", x, weights["attend"])[:, :, :, None]
    x += jax.nn.dot_product_attention(query, key, value, mask=real[:, None, None])[:, :, 0]
    pooled = jax.nn.standardize(x).sum(axis=1, where=real[..., None]) / jnp.maximum(real.sum(axis=1, keepdims=True), 1)
    return pooled @ weights["head"]


def mean_loss(weights: Arrays, batch: Arrays) -> jax.Array:
    logits = logits_of(weights, batch)
    losses = -(jax.nn.log_softmax(logits) * jax.nn.one_hot(batch["label"], logits.shape[1])).sum(axis=1)
    return losses.sum(where=batch["valid"]) / jnp.maximum(batch["valid"].sum(), 1)


@jax.jit
def train_step(weights: Arrays, batch: Arrays) -> tuple[Arrays, jax.Array]:
    loss, gradients = jax.value_and_grad(mean_loss)(weights, batch)
    return jax.tree.map(lambda w, g: w - 0.1 * g, weights, gradients), loss


def train(folder: Path, epochs: int) -> list[float]:
    """Returns each epoch's loss."""
    loader = fixpix.jax.Loader(MODEL, folder, batch_size=32, shuffle=True, cache="encoded")
    weights = on_every_device(initial_weights(len(loader.host.classes)), loader)
    history = []
    for epoch in range(epochs):
        losses = []
        for batch in loader:
            weights, loss = train_step(weights, batch)
            losses.append(loss)
        history.append(sum(map(float, losses)) / len(losses))
        print(f"epoch {epoch}: loss {history[-1]:.3f}")
    return history


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--epochs", type=int, default=10)
    train(**vars(parser.parse_args()))
