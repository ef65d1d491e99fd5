import io
import json
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support import RECIPE, SAMPLES, frozen, pixels, png, run

import fixpix

TARGETS = {
    "version": 1,
    "targets": {
        "mask": {"remap": {3: 9}},
        "boxes": {"max": 3, "extras": [{"name": "crowd", "dtype": "bool"}]},
        "keypoints": {"count": 2, "flip_pairs": [(0, 1)]},
        "images": [{"name": "other", "scale": True}],
        "extras": [{"name": "id", "dtype": "int64"}, {"name": "pose", "shape": [2]}],
    },
    "steps": [{"resize": {"size": np.array([16, 24])}}, "random_flip", {"brightness": {"delta": {"arg": "delta"}}}],
}


def row(batch, i):
    return frozen({name: array[i] for name, array in batch.items()})


def annotated(seed):
    image = pixels(seed)
    return {
        "image": image,
        "label": seed,
        "mask": image[..., 0] % 5,
        "boxes": [[1, 2, 20, 25], [5.5, 5, 9, 12]],
        "box_labels": [7, 8],
        "keypoints": np.arange(12.0).reshape(2, 2, 3) + 1,
        "images": {"other": 255 - image},
        "extras": {"crowd": [True, False], "id": 2**62 + 1, "pose": [0.5, 1.5]},
        "args": {"delta": 0.1},
    }


@pytest.fixture(scope="module")
def pipeline():
    return fixpix.Pipeline(RECIPE)


@pytest.fixture(scope="module")
def with_targets():
    return fixpix.Pipeline(TARGETS)


def test_files_and_pixels_give_the_loaders_rows(pipeline, photos):
    _, batch = fixpix.Loader(RECIPE, photos, seed=5, epochs=2)
    for i in range(SAMPLES):
        file = png(pixels(i))
        for image in (pixels(i), file, bytearray(file), memoryview(file), np.frombuffer(file, np.uint8)):
            result = pipeline(image, label=batch["label"][i], seed=5, epoch=1, index=i)
            assert frozen(result) == row(batch, i)
    assert pipeline.spec == {name: fixpix.ArraySpec(array.shape, array.dtype) for name, array in result.items()}
    assert all(array.flags.writeable and array.ctypes.data % 64 == 0 for array in result.values())


def test_targets_equal_the_commands(with_targets, tmp_path):
    (tmp_path / "recipe.json").write_text(json.dumps(TARGETS, default=np.ndarray.tolist))
    for i in range(4):
        sample = annotated(i)
        named = {**sample.pop("images"), **sample.pop("extras"), **sample.pop("args")}
        np.savez(tmp_path / f"{i}.npz", **sample, **named)
    (batch,) = run(tmp_path / "recipe.json", tmp_path / "*.npz", tmp_path / "out")
    assert batch["box_valid"].sum() == 8 and 9 in batch["mask"] and batch["id"][0] == 2**62 + 1
    for i in range(4):
        sample = annotated(i)
        mask, other = sample["mask"], sample["images"]["other"]
        for change in (
            {},
            {"mask": png(mask), "images": {"other": png(other)}},
            *({"mask": mask.astype(dtype)} for dtype in (np.uint16, np.int32, np.int64, ">u2", np.float32)),
        ):
            assert frozen(with_targets(**{**sample, **change}, index=i)) == row(batch, i)


def test_a_sample_may_have_no_boxes(with_targets):
    sample = {**annotated(0), "boxes": [], "box_labels": [], "keypoints": None}
    sample["extras"]["crowd"] = []
    assert not with_targets(**sample)["box_valid"].any()


def test_strided_and_large_arrays(pipeline):
    image = pixels(0)
    large = np.tile(image, (60, 60, 1))
    assert large.nbytes > 1 << 24
    planar = np.ascontiguousarray(image.transpose(2, 0, 1)).transpose(1, 2, 0)
    for view in (image[::-1, ::2, ::-1], planar, large[::-1], np.broadcast_to(image[..., :1], image.shape)):
        assert frozen(pipeline(view, index=0)) == frozen(pipeline(view.copy(), index=0))
    same = fixpix.Pipeline({"version": 1, "steps": [{"center_crop": {"size": large.shape[:2]}}]})
    same(image)
    assert np.array_equal(same(large)["image"], large)


def test_floats_and_one_channel():
    recipe = {"version": 1, "input": {"dtype": "float32", "channels": 1, "size": [2, 3]}, "steps": []}
    image = np.arange(6).reshape(2, 3) / 4
    for dtype in (np.float16, np.float32, np.float64, ">f4"):
        assert np.array_equal(fixpix.Pipeline(recipe)(image.astype(dtype))["image"][..., 0], image)


def test_every_part_of_the_key_counts_unless_in_evaluation(pipeline):
    keys = [{"seed": 0}, {"seed": 1}, {"epoch": 1}, {"index": 1}, {"view": 1}]
    assert len({pipeline(pixels(0), **key)["image"].tobytes() for key in keys}) == 5
    central = fixpix.Pipeline(RECIPE, eval=True)
    assert len({central(pixels(0), **key)["image"].tobytes() for key in keys}) == 1


def test_a_call_without_a_key_draws_afresh_and_can_be_repeated(pipeline):
    rows = [pipeline(pixels(0)) for _ in range(200)]
    assert len({row["image"].tobytes() for row in rows}) > 190
    for row in rows[:5]:
        seed = row.pop("seed")
        assert frozen(pipeline(pixels(0), seed=seed)) == frozen(row)
    taken = fixpix.Pipeline({**RECIPE, "targets": {"extras": [{"name": "seed"}]}})
    with pytest.raises(fixpix.ConfigError, match="give seed="):
        taken(pixels(0), extras={"seed": 1})


@pytest.mark.parametrize(("values", "scale"), [("stored", 1), ("levels", 255 / 65535)])
def test_uint16_keeps_every_level(values, scale):
    depth = np.arange(500, 4000, dtype=np.uint16).reshape(50, 70)
    deep = {"dtype": "float32", "channels": 1, "values": values}
    recipe = {"version": 2, "input": {**deep, "size": depth.shape}, "steps": []}
    pipeline = fixpix.Pipeline({**recipe, "targets": {"images": [{"name": "depth", **deep}]}})
    for given in (depth, depth.astype(">u2"), np.asfortranarray(depth)):
        row = pipeline(given, images={"depth": given[::-1]})
        np.testing.assert_allclose(row["image"][..., 0], depth * scale, rtol=1e-6)
        np.testing.assert_allclose(row["depth"][..., 0], depth[::-1] * scale, rtol=1e-6)
    with pytest.raises(fixpix.SampleError, match="float32"):
        fixpix.Pipeline({**recipe, "input": {"channels": 1, "size": depth.shape}})(depth)


@pytest.mark.parametrize(("alpha", "want"), [({"alpha": True}, [255, 0, 0, 128]), ({}, [128, 128, 0, 128])])
def test_an_arrays_fourth_channel_is_alpha_if_the_recipe_says(alpha, want):
    recipe = {"version": 2, "input": {"channels": 4, **alpha}, "steps": [{"resize": {"size": [1, 1]}}]}
    image = np.array([[[255, 0, 0, 255], [0, 255, 0, 0]]], np.uint8)
    assert fixpix.Pipeline(recipe)(image)["image"][0, 0].tolist() == want


def test_masks_of_colours_and_of_bools():
    ids = pixels(0)[..., 0] % 2
    recipe = {"version": 1, "input": {"size": ids.shape}, "steps": [], "targets": {"mask": {}}}
    assert np.array_equal(fixpix.Pipeline(recipe)(pixels(0), mask=ids == 1)["mask"], ids)
    palette = np.array([[0, 0, 128], [128, 0, 0]], np.uint8)
    recipe["targets"]["mask"]["colors"] = [{"rgb": rgb, "id": 5 + i} for i, rgb in enumerate(palette)]
    assert np.array_equal(fixpix.Pipeline(recipe)(pixels(0), mask=palette[ids])["mask"], 5 + ids)


def test_boxes_past_max_are_logged_once(caplog):
    few = fixpix.Pipeline({**RECIPE, "targets": {"boxes": {"max": 2}}})
    for count in (2, 5, 9):
        few(pixels(0), boxes=[[0, 0, 99, 99]] * count)
    (message,) = caplog.messages
    assert "did not fit so far: 3." in message and "targets.boxes.max" in message


def test_threads(pipeline):
    def work(i):
        return pipeline(pixels(i), index=i)

    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(work, range(200)))
    assert [frozen(result) for result in results] == [frozen(work(i)) for i in range(200)]


@pytest.mark.parametrize("mix", ["mix_up", "cut_mix", {"mosaic": {"size": [32, 32]}}])
def test_partners_give_the_loaders_rows(photos, mix):
    recipe = {"version": 1, "steps": [{"resize": {"size": [20, 20]}}, mix]}
    samples = [{"image": png(pixels(i)) if i % 2 else pixels(i), "label": 2 * i // SAMPLES} for i in range(SAMPLES)]
    (batch,) = fixpix.Loader(recipe, photos)
    mixing = fixpix.Pipeline(recipe, partners=samples)
    for i, sample in enumerate(samples):
        assert frozen(mixing(**sample, index=i)) == row(batch, i)
    with pytest.raises(fixpix.ConfigError, match="partners="):
        fixpix.Pipeline(recipe)
    assert fixpix.Pipeline(recipe, eval=True)(pixels(0))["valid"]


def test_partners_that_are_large_or_raise():
    class Partners(list):
        def __getitem__(self, index):
            return self.pop(0)()

    recipe = {"version": 1, "steps": [{"resize": {"size": [4, 4]}}, "mix_up"]}
    partners = Partners([lambda: 1 / 0, lambda: np.full((2400, 2400, 3), 200, np.uint8), None])
    mixing, black = fixpix.Pipeline(recipe, partners=partners), np.zeros((8, 8, 3), np.uint8)
    with pytest.raises(ZeroDivisionError):
        mixing(black)
    result = mixing(black, index=0)
    assert result["partner_weight"][0] > 0.01
    np.testing.assert_allclose(result["image"], 200 * result["partner_weight"][0], atol=1)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"image": b"not an image"}, "is not JPEG"),
        ({"image": b""}, "empty"),
        ({"image": None}, "there is no image"),
        ({"image": "cat.jpg"}, "image: it is a path"),
        ({"image": io.BytesIO()}, "image: it is an open file"),
        ({"image": pixels(0).astype(np.int64)}, "image: it holds int64"),
        ({"image": pixels(0)[None]}, r"image: its shape is \[1 "),
        ({"image": pixels(0)[:0]}, "image: "),
        ({"image": pixels(0, channels=4)}, "has 4 channels"),
        ({"mask": np.zeros((3, 3), bool)}, "mask: its size is"),
        ({"mask": np.full(pixels(0).shape[:2], 2**32)}, "mask: .*fit an int32"),
        ({"mask": np.full(pixels(0).shape[:2], 256)}, "mask: .*256"),
        ({"boxes": np.zeros((4, 2))}, r"boxes: its shape is \[4 2\]"),
        ({"boxes": [["a"] * 4]}, "boxes: .*not real numbers"),
        ({"box_labels": [1.5, 2]}, "box_labels: .*whole numbers"),
        ({"label": 0.5}, "label: 0.5 is not an integer"),
        ({"label": 2**31}, "label: .*does not fit an int32"),
        ({"images": {}}, "other: the sample has no image"),
        ({"extras": {"id": 2**63}}, "does not fit an int64"),
        ({"args": {}}, "delta"),
        ({"args": {"delta": float("nan")}}, "delta"),
        ({"epoch": -1}, "epoch -1"),
        ({"seed": 2**63}, "seed: .*does not fit an int64"),
    ],
)
def test_a_bad_sample_is_named(with_targets, change, message):
    with pytest.raises(fixpix.SampleError, match=rf"^sample 7 \(cat\): .*{message}") as raised:
        with_targets(**{**annotated(0), **change}, index=7, name="cat")
    assert (raised.value.index, raised.value.name) == (7, "cat")
    assert with_targets(**annotated(0))["valid"]


def test_unknown_keywords(pipeline):
    with pytest.raises(TypeError, match="no 'bboxes'"):
        pipeline(pixels(0), bboxes=[])
    with pytest.raises(fixpix.ConfigError, match='unknown option "shuffle"'):
        fixpix.Pipeline(RECIPE, shuffle=True)


def test_a_copy_refuses_a_recipe_that_has_changed(tmp_path):
    file = tmp_path / "recipe.json"
    file.write_text(json.dumps(RECIPE))
    pickled = pickle.dumps(fixpix.Pipeline(file))
    file.write_text(json.dumps({**RECIPE, "output": {}}))
    with pytest.raises(fixpix.ConfigError, match="the recipe has changed"):
        pickle.loads(pickled)(pixels(0))
