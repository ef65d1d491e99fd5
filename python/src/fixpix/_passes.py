"""A loader's loops as PyTorch and TensorFlow expect them to be.

Their users peek at a batch or two, and take the next pass for the whole data set. A loader's next loop would give only
the rest of the epoch. Moving on to the next epoch would lose that rest, and put this host an epoch ahead of the others.
So the pass after one that was left early gives the same epoch, whole.
"""

from __future__ import annotations

from collections.abc import Iterator

from ._arrays import Batch
from ._loader import LeftPass, Loader


def pass_length(loader: Loader) -> int | None:
    """Returns the number of batches in a pass that began now, or None if it would never end."""
    left = _left_early(loader)
    return loader.remaining if left is None else left.began.remaining


def whole_pass(loader: Loader) -> Iterator[Batch]:
    """Yields a loop's batches, with those that earlier passes took before they were left.

    A pass starts again after a peek, and if the order is not shuffled. Otherwise the batches that have been taken come
    last, so that short passes go through all the data.
    """
    left = _left_early(loader)
    began = loader._position if left is None else left.began
    if left is not None and (left.peeked or loader.state_dict()["order"].startswith("not shuffled")):
        loader._position = began
    taken_before = began.remaining - loader._position.remaining
    for i, batch in enumerate(loader):
        loader._left = LeftPass(began, loader._position, peeked=left is None and i == 0)
        yield batch
    for _ in range(taken_before):
        batch, began = loader._batch_at(began)
        yield batch


def _left_early(loader: Loader) -> LeftPass | None:
    """Returns the latest pass, if the loader stands where that stopped short of its end."""
    left = loader._left
    if left is None or loader.remaining is None or left.stopped != loader._position:
        return None
    return left if left.stopped.laps == left.began.laps else None
