import os

import numpy as np
import pytest
from support import pixels

import fixpix
from fixpix import ops


def placed(transform, source_size):
    return {"transform": np.array(transform, np.float32), "source_size": np.array(source_size)}


HALVED = placed([[0.5, 0, 0], [0, 0.5, 0], [0, 0, 1]], [4, 6])
SHIFTED = placed([[1, 0, 1], [0, 1, 0], [0, 0, 1]], [1, 4])
TILTED = placed([[2, 0, 0], [0, 2, 0], [-0.1, 0, 1]], [50, 50])


def stacked(*rows):
    return {name: np.stack([row[name] for row in rows]) for name in rows[0]}


def blocks(seed, shape):
    ids = np.random.default_rng(seed).integers(1, 200, (shape[0] // 4, shape[1] // 4), np.uint8)
    return ids.repeat(4, 0).repeat(4, 1)


@pytest.mark.parametrize("layout", ["nchw", "nhwc"])
def test_a_batchs_masks_come_back_as_they_were(layout):
    steps = [ops.RandomFlip(), ops.Letterbox(size=(64, 96))]
    recipe = {"version": 2, "targets": {"mask": {}}, "steps": steps, "output": {"layout": layout}}
    masks = [blocks(i, shape) for i, shape in enumerate([(32, 24), (16, 48), (128, 64), (64, 96)])]
    with fixpix.Pipeline(recipe) as pipeline:
        rows = [pipeline(np.dstack([mask] * 3), mask=mask, seed=i) for i, mask in enumerate(masks)]
    batch = stacked(*rows)
    for i, back in enumerate(fixpix.to_source(batch["mask"], batch)):
        np.testing.assert_array_equal(back, masks[i])
        np.testing.assert_array_equal(fixpix.to_source(rows[i]["mask"], rows[i]), masks[i])
        np.testing.assert_array_equal(fixpix.to_source(rows[i]["mask"], batch, row=i), masks[i])


@pytest.mark.parametrize("dtype", ["bool", "u1", "i1", "u2", "i2", "u4", "i4", ">i4", "i8"])
def test_ids_keep_their_type_and_their_values(dtype):
    most = True if dtype == "bool" else np.iinfo(dtype).max
    back = fixpix.to_source(np.array([[0, most]], dtype), SHIFTED, input_size=(1, 2), fill=1)
    assert back.dtype.name == np.dtype(dtype).name
    assert back.tolist() == [[1, 0, most, 1]]


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8"])
def test_scores_are_interpolated_in_either_layout(dtype):
    scores = np.arange(21, dtype=dtype)[:, None, None] + np.array([[0, 4, 8]], dtype)
    want = np.arange(21)[:, None, None] + np.array([[0, 1, 3, 5, 7, 8]] * 4)
    first = fixpix.to_source(scores, HALVED, input_size=(8, 12), layout="nchw")
    last = fixpix.to_source(scores.transpose(1, 2, 0), HALVED, input_size=(8, 12), layout="nhwc")
    assert first.dtype == np.float32
    np.testing.assert_array_equal(first, want)
    np.testing.assert_array_equal(last, want.transpose(1, 2, 0))


def test_a_fill_may_be_nan():
    back = fixpix.to_source([[1.0, 2.0]], SHIFTED, input_size=(1, 2), fill=np.nan)
    np.testing.assert_array_equal(back, [[np.nan, 1, 2, np.nan]])


def test_a_branchs_crops_each_come_back():
    branch = {"count": 3, "steps": [ops.RandomCrop(size=(8, 8))]}
    image = pixels(0)
    with fixpix.Pipeline({"version": 2, "branches": {"local": branch}}) as pipeline:
        batch = stacked(pipeline(image, seed=1), pipeline(image, seed=2))
    with pytest.raises(fixpix.ConfigError, match="give branch=, one of local"):
        fixpix.to_source(batch["local"], batch)
    rows = fixpix.to_source(batch["local"].astype(np.int32), batch, branch="local", layout="nhwc", fill=-1)
    assert [len(row) for row in rows] == [3, 3]
    for back in rows[0] + rows[1]:
        assert (back >= 0).sum() == 8 * 8 * 3
        np.testing.assert_array_equal(back[back >= 0], image[back >= 0])


def test_rows_that_are_not_valid_are_named_or_skipped():
    batch, masks = stacked(SHIFTED, placed(np.zeros((3, 3)), [0, 0])), np.ones((2, 1, 2), np.uint8)
    with pytest.raises(fixpix.ConfigError, match="row 1: the transform is zero"):
        fixpix.to_source(masks, batch, input_size=(1, 2))
    first, second = fixpix.to_source(masks, batch, input_size=(1, 2), skip_invalid=True)
    assert (first.tolist(), second) == ([[0, 1, 1, 0]], None)
    points = fixpix.points_to_source([[1, 1], [1, 1]], batch, skip_invalid=True)
    np.testing.assert_array_equal(points, [[2, 1], [np.nan, np.nan]])
    batch["transform"][1, 0, 0] = np.nan
    with pytest.raises(fixpix.ConfigError, match=r"row 1: the transform \[\[nan, .* is not finite"):
        fixpix.boxes_to_source(np.zeros((2, 4)), batch, skip_invalid=True)
    batch["transform"][1] = 1
    with pytest.raises(fixpix.ConfigError, match=r"row 1: the transform .* has no inverse"):
        fixpix.to_source(masks, batch, input_size=(1, 2))


@pytest.mark.parametrize(
    ("prediction", "options", "message"),
    [
        (np.zeros((5, 6, 7)), {}, "channels first or last: set layout"),
        (np.zeros((5, 6, 7)), {"layout": "chw"}, "must be nchw or nhwc"),
        (np.zeros((2, 5, 6, 7)), {"layout": "nchw"}, "one image's has"),
        (np.zeros(5), {}, "cannot be for one row"),
        (np.zeros((0, 5)), {}, "is empty"),
        (np.zeros((5, 5), np.uint64), {}, "not uint64"),
        (np.zeros((5, 5), np.int16), {"fill": 40000}, "40000 does not fit int16"),
        (np.zeros((5, 5), np.uint8), {"fill": 0.5}, "0.5 does not fit uint8"),
        (np.zeros((5, 5)), {"input_size": None}, "give input_size"),
        (np.zeros((5, 5)), {"input_size": 8}, "a height and a width"),
        (np.zeros((5, 5)), {"row": 0}, "no row 0"),
    ],
)
def test_bad_predictions_are_refused(prediction, options, message):
    with pytest.raises(fixpix.ConfigError, match=message):
        fixpix.to_source(prediction, HALVED, **{"input_size": (8, 12), **options})


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_forked_child_has_an_engine_of_its_own():
    def works():
        return fixpix.to_source([[5, 6]], SHIFTED, input_size=(1, 2)).tolist() == [[0, 5, 6, 0]]

    assert works()
    if (child := os.fork()) == 0:
        try:
            os._exit(0 if works() else 1)
        finally:
            os._exit(2)
    assert os.waitpid(child, 0)[1] == 0
    assert works()


def test_points_and_boxes_go_back_in_perspective():
    points = fixpix.points_to_source([[5, 3, 0.9], [11, 0, 0.8]], TILTED)
    np.testing.assert_allclose(points, [[20, 12, 0.9], [np.nan, np.nan, 0.8]], rtol=1e-6)
    boxes = fixpix.boxes_to_source([[[0, 1, 5, 3, 7]], [[0, 1, 5, 3, 8]]], stacked(TILTED, HALVED))
    np.testing.assert_allclose(boxes, [[[0, 2, 20, 12, 7]], [[0, 0.5, 2.5, 1.5, 8]]], rtol=1e-6)
    assert np.isnan(fixpix.boxes_to_source([0, 0, 11, 1], TILTED)).all()
    assert fixpix.boxes_to_source([], TILTED).shape == (0, 4)
    with pytest.raises(fixpix.ConfigError, match="each of 2 rows"):
        fixpix.boxes_to_source(np.zeros((3, 4)), stacked(TILTED, HALVED))
