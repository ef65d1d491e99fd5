import numpy as np
import pytest
from support import RECIPE, freeze, frozen, pixels

import fixpix

VIEWS = [pixels(0)[..., ::-1], pixels(1)[3:, :20, ::-1], pixels(2)[::-1, ::2, ::-1], pixels(3, 4)[..., 2::-1]]
COPIES = [np.ascontiguousarray(view) for view in VIEWS]


@pytest.mark.parametrize("dtype", ["uint8", "float32"])
def test_a_reversed_view_of_bgr_gives_what_its_copy_does(dtype):
    recipe = {**RECIPE, "input": {"dtype": dtype}}
    with fixpix.Pipeline(recipe) as pipeline, fixpix.Processor(recipe) as processor:
        assert freeze(pipeline(view, seed=1) for view in VIEWS) == freeze(pipeline(copy, seed=1) for copy in COPIES)
        assert frozen(processor(VIEWS)) == frozen(processor(COPIES))
    with fixpix.Loader(recipe, VIEWS, batch_size=2) as views, fixpix.Loader(recipe, COPIES, batch_size=2) as copies:
        assert freeze(views) == freeze(copies)
