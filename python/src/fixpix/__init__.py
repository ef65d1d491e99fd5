"""Augmented image batches of one fixed shape, made on the host CPU.

    for batch in fixpix.Loader("imagenet-train", "photos", batch_size=256, shuffle=True):
        batch["image"], batch["label"]

`fixpix.ops` has the steps of recipes. The modules `fixpix.jax`, `fixpix.torch` and `fixpix.tensorflow`
adapt a loader to each framework.
"""

from . import ops
from ._arrays import ArraySpec, Batch
from ._errors import ConfigError, EngineError, Error, SampleError
from ._loader import Loader
from ._pipeline import Pipeline
from ._processor import Extent, Inputs, Processor
from ._sheet import Sheet
from ._to_source import boxes_to_source, points_to_source, to_source

__all__ = [
    "ArraySpec",
    "Batch",
    "ConfigError",
    "EngineError",
    "Error",
    "Extent",
    "Inputs",
    "Loader",
    "Pipeline",
    "Processor",
    "SampleError",
    "Sheet",
    "boxes_to_source",
    "ops",
    "points_to_source",
    "to_source",
]
