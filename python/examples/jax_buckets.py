"""Trains a small classifier on aspect-ratio buckets. Its step is compiled once for each, before the first batch.

python jax_buckets.py FOLDER        # a folder of class folders
"""

import argparse
from pathlib import Path

import jax
import jax.numpy as jnp
from jax_classifier import Arrays, on_every_device

import fixpix.jax
from fixpix import ops

SIZES = [(32, 32), (24, 40), (40, 24)]
STEPS = [ops.Bucket(sizes=SIZES), ops.RandomFlip(), ops.Normalize(mean=0.5, std=0.25)]


def initial_weights(classes: int) -> Arrays:
    filters = 0.1 * jax.random.normal(jax.random.key(0), (4, 4, 3, 16))
    return {"filters": filters, "dense": jnp.zeros((16, classes))}


def mean_loss(weights: Arrays, batch: Arrays) -> jax.Array:
    layouts = ("NHWC", "HWIO", "NHWC")
    x = jax.lax.conv_general_dilated(batch["image"], weights["filters"], (4, 4), "VALID", dimension_numbers=layouts)
    logits = jax.nn.relu(x).mean(axis=(1, 2)) @ weights["dense"]  # pooled, so any size will do
    losses = -(jax.nn.log_softmax(logits) * jax.nn.one_hot(batch["label"], logits.shape[1])).sum(axis=1)
    # Each bucket's last batch is padded with rows that are not valid.
    return losses.sum(where=batch["valid"]) / jnp.maximum(batch["valid"].sum(), 1)


@jax.jit
def train_step(weights: Arrays, batch: Arrays) -> tuple[Arrays, jax.Array]:
    loss, gradients = jax.value_and_grad(mean_loss)(weights, batch)
    return jax.tree.map(lambda w, g: w - 0.5 * g, weights, gradients), loss


def train(folder: Path, epochs: int) -> list[float]:
    """Returns each epoch's loss."""
    loader = fixpix.jax.Loader(STEPS, folder, batch_size=32, shuffle=True, cache="encoded")
    weights = on_every_device(initial_weights(len(loader.host.classes)), loader)
    # train_step would compile each shape as it first came, and stall the run there.
    steps = {spec["image"].shape: train_step.lower(weights, spec).compile() for spec in loader.specs}
    history = []
    for epoch in range(epochs):
        losses = []
        for batch in loader:
            weights, loss = steps[batch["image"].shape](weights, batch)
            losses.append(loss)
        history.append(sum(map(float, losses)) / len(losses))
        print(f"epoch {epoch}: loss {history[-1]:.3f}")
    return history


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--epochs", type=int, default=10)
    train(**vars(parser.parse_args()))
