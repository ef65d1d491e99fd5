"""Aspect-ratio buckets."""

import numpy as np
import pytest
from support import freeze, png

import fixpix
from fixpix import ops

SIZES = [(16, 16), (12, 24), (24, 12), (2, 64)]  # the last has no samples
STEPS = [ops.RandomFlip(), ops.Bucket(sizes=SIZES), ops.Normalize(mean=0.5, std=0.5)]
SHAPES = [(30, 33), (20, 45), (50, 21), (41, 40)]
BUCKETS = [0, 1, 2, 0]
IMAGES = [np.random.default_rng(i).integers(256, size=(*SHAPES[i % 4], 3), dtype=np.uint8) for i in range(22)]


@pytest.fixture
def paths(tmp_path):
    paths = [tmp_path / f"{i:02}.png" for i in range(len(IMAGES))]
    for path, image in zip(paths, IMAGES):
        path.write_bytes(png(image))
    return paths


def test_spec_lists_the_shapes():
    loader = fixpix.Loader(STEPS, IMAGES, batch_size=4)
    shapes = tuple((4, *size, 3) for size in SIZES)
    assert loader.spec["image"] == fixpix.ArraySpec((4, None, None, 3), np.dtype(np.float32), shapes)
    assert loader.spec["valid"] == fixpix.ArraySpec((4,), np.dtype(bool))
    assert tuple(spec["image"].shape for spec in loader.specs) == shapes and str(shapes) in repr(loader.spec)


def test_hosts_agree_and_rows_are_the_pipelines(paths):
    pipeline, seen = fixpix.Pipeline(STEPS), []
    loaders = [fixpix.Loader(STEPS, paths, batch_size=2, shuffle=True, seed=5, shard=(i, 2)) for i in range(2)]
    hosts = [list(loader) for loader in loaders]  # which keeps every batch
    assert len(hosts[0]) == len(hosts[1]) == len(loaders[0]) == 3 + 2 + 2
    for a, b in zip(*hosts):
        assert a["image"].shape == b["image"].shape
        for batch in a, b:
            assert not batch["image"][~batch["valid"]].any()
            for index, image in zip(batch["index"][batch["valid"]], batch["image"][batch["valid"]]):
                assert image.shape[:2] == SIZES[BUCKETS[index % 4]]
                assert np.array_equal(image, pipeline(IMAGES[index], seed=5, index=index)["image"])
                seen.append(index)
    assert sorted(seen) == list(range(len(IMAGES)))


def test_every_kind_of_item_gives_the_same_batches(paths):
    want = freeze(fixpix.Loader(STEPS, paths[0].parent, batch_size=4, shuffle=True))
    for items in IMAGES, [path.read_bytes() for path in paths], [{"image": path} for path in paths]:
        assert freeze(fixpix.Loader(STEPS, items, batch_size=4, shuffle=True)) == want


def test_resume_is_exact(paths):
    first, second = (fixpix.Loader(STEPS, paths, batch_size=3, shuffle=True, epochs=2) for _ in range(2))
    for _ in zip(range(5), first):
        pass
    second.load_state_dict(first.state_dict())
    assert second.remaining == 2 * (4 + 2 + 2) - 5 and freeze(second) == freeze(first)


def test_a_file_that_is_replaced_moves_to_its_bucket(paths):
    def sizes():
        loader = fixpix.Loader(STEPS, paths[0].parent, batch_size=1)
        return {int(batch["index"][0]): batch["image"].shape[1:3] for batch in loader}

    before = sizes()
    paths[1].write_bytes(png(IMAGES[2]))
    assert before[1] == SIZES[1] and sizes() == {**before, 1: SIZES[2]}


def test_an_objects_faults():
    loader = fixpix.Loader(STEPS, [b"no image", *IMAGES], batch_size=4, on_error="skip")
    assert sum(batch["valid"].sum() for batch in loader) == len(IMAGES) and list(loader.skipped) == [0]

    class Failing:
        def __len__(self):
            return 100

        def __getitem__(self, index):
            if index == 90:
                raise KeyError("mine")
            return IMAGES[0]

    with pytest.raises(KeyError, match="mine"):
        fixpix.Loader(STEPS, Failing())


def test_a_processor_stacks_one_bucket():
    processor = fixpix.Processor(STEPS)
    assert processor([IMAGES[1], IMAGES[5]])["image"].shape == (2, 12, 24, 3)
    assert processor.measure(IMAGES[2]).size == SIZES[2]
    with pytest.raises(fixpix.Error, match="image 1 takes the bucket"):
        processor(IMAGES[:2])


def test_an_empty_list_is_named():
    with pytest.raises(fixpix.ConfigError, match=r"bucket\.sizes.*empty"):
        fixpix.Loader([ops.Bucket(sizes=[])], IMAGES)
