"""Python objects as sources. hub/test_datasets.py has those of Hugging Face, pandas and Pillow."""

import copy
import gc
import os
import pickle
import signal
import threading
import time
import traceback
from collections import namedtuple
from itertools import islice

import numpy as np
import pytest
from support import BRANCHED, CAPTIONS, CLIP, RECIPE, SAMPLES, engine_pid, eventually, freeze, pixels, png, script

import fixpix

NAMES = ["cats" if i < SAMPLES // 2 else "dogs" for i in range(SAMPLES)]
LABELS = [int(name == "dogs") for name in NAMES]
Pair = namedtuple("Pair", "label image")


class Lazy:
    """Has nothing but a length and items. `faults` has what to call before an item is given."""

    def __init__(self, items=None):
        self.items = items or [(png(pixels(i)), LABELS[i]) for i in range(SAMPLES)]
        self.faults, self.reads = {}, 0

    def __len__(self):
        return len(self.items)

    def __getitem__(self, index):
        self.reads += 1
        self.faults.get(index, int)()
        return self.items[index]


class Batched(Lazy):
    batches = 0

    def __getitems__(self, indexes):
        self.batches += 1
        return [self[i] for i in indexes]


def files(photos):
    return sorted(photos.glob("*/*.png"))


def fail(error):
    def deep_inside():
        raise error

    return deep_inside


SOURCES = {
    "paths and numbers": lambda photos: list(zip(files(photos), LABELS)),
    "paths and names": lambda photos: [[str(path), name] for path, name in zip(files(photos), NAMES)],
    "bytes": lambda _: [Pair(np.int64(LABELS[i]), png(pixels(i))) for i in range(SAMPLES)],
    "arrays": lambda _: [{"id": i, "label": NAMES[i], "img": pixels(i)} for i in range(SAMPLES)],
    "columns": lambda photos: {"file": files(photos), "class": np.array(NAMES)},
    "lazy": lambda _: Lazy(),
    "lazy names": lambda _: Lazy([(pixels(i), NAMES[i]) for i in range(SAMPLES)]),
    "batched": lambda _: Batched(),
}


@pytest.mark.parametrize("kind", SOURCES)
@pytest.mark.parametrize(
    "options", [{}, {"shuffle": True, "shard": (1, 3), "seed": 5}, {"cache": "decoded", "shuffle_window": 6}]
)
def test_batches_equal_the_folders(photos, kind, options):
    options = {"batch_size": 5, "epochs": 2, **options}
    loader = fixpix.Loader(RECIPE, SOURCES[kind](photos), **options)
    assert freeze(loader) == freeze(fixpix.Loader(RECIPE, photos, **options))
    assert loader.classes == (
        ["cats", "dogs"] if kind in ("paths and names", "arrays", "columns", "lazy names") else []
    )


def test_partners_and_previews_are_read_too(photos):
    recipe = {**RECIPE, "steps": [*RECIPE["steps"][:2], "mix_up"]}
    loader = fixpix.Loader(recipe, Lazy())
    assert freeze(loader) == freeze(fixpix.Loader(recipe, photos))
    assert loader.preview(2)._repr_png_().startswith(b"\x89PNG")
    assert repr(loader) == "<fixpix.Loader of 22 samples read as a Python Lazy, with labels>"


def test_arrays_of_images_and_labels():
    x, y = np.random.default_rng(0).integers(0, 256, (9, 6, 6), np.uint8), np.arange(9)
    steps = [fixpix.ops.Resize(size=(6, 6))]
    for source in [(x, y), (x, y[:, None]), {"x": x, "y": y}, list(zip(x, y))]:
        (batch,) = fixpix.Loader(steps, source, batch_size=9)
        assert (batch["image"] == x[..., None]).all() and (batch["label"] == y).all()
    (batch,) = fixpix.Loader(steps, x, batch_size=9)
    assert (batch["image"] == x[..., None]).all() and (batch["label"] == -1).all()


def test_an_object_may_reuse_its_array():
    class Refilling:
        array = np.zeros((4, 4, 3), np.uint8)

        def __len__(self):
            return 200

        def __getitem__(self, index):
            self.array[...] = index
            return self.array

    (batch,) = fixpix.Loader([fixpix.ops.Resize(size=(1, 1))], Refilling(), batch_size=200)
    assert batch["image"][:, 0, 0, 0].tolist() == list(range(200))


def test_targets_equal_the_files(annotated_files):
    items = [dict(np.load(path)) for path in sorted(annotated_files.parent.glob("*.npz"))]
    want = freeze(fixpix.Loader(BRANCHED, annotated_files))

    def stating(box_format):
        return {**BRANCHED, "targets": {"mask": {}, "boxes": {"max": 1, "input_format": box_format}}}

    assert freeze(fixpix.Loader(stating("xyxy"), items)) == want
    for item in items:
        boxes, labels = item.pop("boxes"), item.pop("box_labels")
        item["objects"] = [{"bbox": [x, y, r - x, b - y], "category": c} for (x, y, r, b), c in zip(boxes, labels)]
        item["mask"] = png(item["mask"])
    assert freeze(fixpix.Loader(stating("xywh"), Lazy(items))) == want


def test_captions_and_names_equal_a_lists(captioned):
    rows = [{"file": f"{i}.png", "text": text} for i, text in enumerate(CAPTIONS)]
    assert freeze(fixpix.Loader(CLIP, rows, images=captioned)) == freeze(fixpix.Loader(CLIP, captioned / "list.csv"))


def test_classes_are_numbered_by_the_options(tmp_path):
    (tmp_path / "classes.txt").write_text("emu\ndog\ncat\n")
    items = [(pixels(0), "cat"), (pixels(1), None), (pixels(2), "dog")]
    (batch,) = fixpix.Loader(RECIPE, items, classes=tmp_path / "classes.txt", batch_size=3)
    assert batch["label"].tolist() == [2, -1, 1]
    several = [(pixels(0), ["cat", "dog"]), (pixels(1), [])]
    recipe = {**RECIPE, "targets": {"extras": [{"name": "multi_hot", "shape": [3]}]}}
    (batch,) = fixpix.Loader(recipe, several, classes=tmp_path / "classes.txt", batch_size=2)
    assert batch["multi_hot"].tolist() == [[0, 1, 1], [0, 0, 0]]


@pytest.mark.parametrize(
    ("targets", "items", "options", "message"),
    [
        ({}, [{"a": pixels(0), "b": pixels(1)}], {}, r"which of \['a', 'b'\] holds the image"),
        ({}, [{"img": pixels(0), "fine_label": 1, "coarse_label": 0}], {}, "holds the label"),
        ({}, [(pixels(0), 1)], {"field": {"label": "kind"}}, "should be in 'kind'"),
        ({}, [(pixels(0), 1)], {"field": {"lable": "1"}}, 'did you mean "label"'),
        ({}, [(pixels(0), 1), (pixels(1), "cat")], {}, "mix names"),
        ({}, [(pixels(0), [1, 2])], {}, "several labels"),
        ({}, [(pixels(0), 1)], {"split": "val"}, "split"),
        ({}, np.zeros((0, 4, 4, 3), np.uint8), {}, "no samples"),
        ({"mask": {}}, [(pixels(0), 1)], {}, "holds the mask"),
        ({"mask": {}}, [(pixels(0), png(255 * (pixels(0)[..., 0] // 128)))], {}, "only 0 and 255"),
        ({"boxes": {"max": 1}}, [{"image": pixels(0), "bbox": [[0.1, 0.1, 0.5, 0.5]]}], {}, "input_format"),
        ({"boxes": {"max": 1}}, [{"image": pixels(0), "bbox": [[i, 1, i + 2, 4]]} for i in range(3)], {}, "as xyxy"),
        ({"boxes": {"max": 1}}, [{"image": pixels(0), "bbox": [[6, 6, 4, 4]]}] * 20, {}, "as xywh or cxcywh"),
        (
            {"boxes": {"max": 1}},
            [{"image": pixels(0), "boxes": []}] * 70 + [{"image": pixels(0), "boxes": [[1, 1, 4, 4]]}],
            {},
            "the boxes in boxes fit several formats",
        ),
        (
            {"boxes": {"max": 1}},
            [{"image": pixels(0), "boxes": [[0.1, 0.1, right, 0.5]]} for right in (0.5, 0.6, 70)],
            {},
            "2 boxes run from 0 to 1, but not",
        ),
    ],
)
def test_what_is_in_doubt_is_refused(targets, items, options, message):
    with pytest.raises(fixpix.ConfigError, match=message):
        fixpix.Loader({**RECIPE, "targets": targets}, items, **options)


def test_a_mask_that_is_not_declared_is_no_label(photos):
    loader = fixpix.Loader(RECIPE, [(str(path), str(path)) for path in files(photos)])
    assert not loader.classes and (next(iter(loader))["label"] == -1).all()


def test_an_address_is_refused_and_not_skipped():
    with pytest.raises(fixpix.Error, match=r"\(http://127.0.0.1:1/a.jpg\): an item's path cannot be an address"):
        list(fixpix.Loader(RECIPE, [(pixels(0), 0), ("http://127.0.0.1:1/a.jpg?sig=SECRET", 0)], on_error="skip"))


def test_bad_samples_are_skipped(tmp_path):
    good = png(pixels(0))
    items = [(good, 0), (good[:60], 0), (tmp_path / "gone.png", 0), (good, 1.5), (None, 0), (good, 1)]
    loader = fixpix.Loader(RECIPE, items, on_error="skip", batch_size=6)
    assert [batch["valid"].tolist() for batch in loader] == [[True, False, False, False, False, True]]
    assert loader.skipped[2].name == str(tmp_path / "gone.png") and "1.5" in str(loader.skipped[3])
    with pytest.raises(fixpix.SampleError, match="sample 1"):
        list(fixpix.Loader(RECIPE, items))


@pytest.mark.parametrize("kind", [Lazy, Batched])
@pytest.mark.parametrize("error", [KeyError("k"), ValueError("v"), OSError("the disk"), SystemExit(3)])
def test_an_exception_is_raised_with_its_traceback_and_never_skipped(photos, kind, error):
    source = kind()
    source.faults[13] = fail(error)
    loader, batches = fixpix.Loader(RECIPE, source, batch_size=4, on_error="skip"), []
    with pytest.raises(type(error)) as raised:
        for batch in loader:
            batches.append(batch)
    assert raised.value is error and "deep_inside" in "".join(traceback.format_tb(error.__traceback__))
    assert (len(batches), loader.skipped) == (3, {})
    source.faults.clear()
    assert freeze([*batches, *loader]) == freeze(fixpix.Loader(RECIPE, photos, batch_size=4))


def test_stop_iteration_does_not_end_the_epoch():
    source = Lazy()
    source.faults[5] = fail(StopIteration())
    with pytest.raises(fixpix.Error, match="sample 5.*StopIteration") as raised:
        list(fixpix.Loader(RECIPE, source))
    assert isinstance(raised.value.__cause__, StopIteration)


def test_an_object_may_say_that_its_picture_is_bad():
    source = Lazy()
    source.faults[0] = fail(fixpix.SampleError("blurred"))
    loader = fixpix.Loader(RECIPE, source, on_error="skip")
    assert sum(batch["valid"].sum() for batch in loader) == SAMPLES - 1 and "blurred" in str(loader.skipped[0])


def test_the_cache_spares_the_object_and_slow_reads_come_in_batches():
    source = Batched([(png(pixels(0)), 0)] * 200)
    source.faults = dict.fromkeys(range(200), lambda: time.sleep(0.001))
    loader = fixpix.Loader(RECIPE, source, cache="encoded")
    list(loader)
    assert source.batches < source.reads / 2
    source.reads = 0
    assert len(list(loader)) == 7 and source.reads == 0


def test_a_state_resumes_only_the_same_object(photos):
    items = list(zip(files(photos), LABELS))
    loader = fixpix.Loader(RECIPE, items, batch_size=4, shuffle=True)
    list(islice(loader, 2))
    state, twins = loader.state_dict(), [copy.copy(loader), pickle.loads(pickle.dumps(loader))]
    twins.append(fixpix.Loader(RECIPE, items, batch_size=4, shuffle=True))
    twins[-1].load_state_dict(state)
    rest = freeze(loader)
    assert len(rest) == 4 and all(freeze(twin) == rest for twin in twins)
    for other, why in [(items[1:], "had 22 samples"), (items[::-1], "have changed")]:
        with pytest.raises(fixpix.ConfigError, match=why):
            fixpix.Loader(RECIPE, other, shuffle=True).load_state_dict(state)
    source = Lazy()
    source.fingerprint = "one"
    state = fixpix.Loader(RECIPE, source).state_dict()
    fixpix.Loader(RECIPE, source).load_state_dict(state)
    source.fingerprint = "another"
    with pytest.raises(fixpix.ConfigError, match="have changed"):
        fixpix.Loader(RECIPE, source).load_state_dict(state)


def test_a_blocked_object_holds_nothing_else_up(photos):
    source, blocked, free = Lazy(), threading.Event(), threading.Event()
    source.faults[3] = lambda: (blocked.set(), free.wait())
    loader = fixpix.Loader(RECIPE, source)

    def once_blocked(pid, number):
        threading.Thread(target=lambda: (blocked.wait(), time.sleep(0.1), os.kill(pid, number))).start()

    with pytest.raises(KeyboardInterrupt):
        once_blocked(os.getpid(), signal.SIGINT)
        list(loader)
    assert loader.stats()["batches"] == 0
    with pytest.raises(fixpix.EngineError, match="signal 9"):
        once_blocked(engine_pid(loader), signal.SIGKILL)
        list(loader)
    free.set()
    assert freeze(loader) == freeze(fixpix.Loader(RECIPE, photos))


def test_the_thread_ends_with_the_loader(no_garbage):
    def readers():
        return [thread for thread in threading.enumerate() if thread.name == "fixpix-source"]

    before = readers()
    closed, dropped = fixpix.Loader(RECIPE, Lazy()), fixpix.Loader(RECIPE, Lazy())
    assert len(set(readers()) - set(before)) == 2
    closed.close()
    del dropped
    gc.collect()
    eventually(lambda: set(readers()) <= set(before))


def test_a_fork_finds_the_object_whole_and_a_blocked_one_lets_python_exit():
    program = """
        import os, threading, time, warnings
        import numpy as np, fixpix
        warnings.simplefilter("ignore")

        class Locking:
            lock, pause = threading.Lock(), 0.002
            def __len__(self): return 100
            def __getitem__(self, i):
                with self.lock:
                    time.sleep(self.pause)
                return np.zeros((4, 4, 3), np.uint8), i

        loader = fixpix.Loader([fixpix.ops.Resize(size=(2, 2))], Locking(), batch_size=10)
        next(iter(loader))
        child = os.fork()
        rest = [label for batch in loader for label in batch["label"]] == list(range(10, 100))
        if not child:
            os._exit(0 if rest else 1)
        print(rest, os.waitpid(child, 0)[1])
        next(iter(loader))
        Locking.pause = 1000
        time.sleep(0.05)
    """
    with script(program) as process:
        assert (process.communicate(timeout=60)[0], process.returncode) == ("True 0\n", 0)
