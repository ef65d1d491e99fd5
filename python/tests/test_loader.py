import copy
import enum
import json
import os
import pickle
import random
import re
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path

import numpy as np
import pytest
from support import RECIPE, SAMPLES, command, freeze, frozen, pixels, png, run

import fixpix
from fixpix._options import LoaderOptions


@pytest.mark.parametrize(
    ("options", "flags"),
    [
        ({}, ""),
        ({"batch_size": 5, "seed": -7, "shuffle": True, "epochs": 2}, "--batch 5 --seed -7 --shuffle --epochs 2"),
        ({"batch_size": 3, "shard": (1, 2), "drop": True, "eval": True}, "--batch 3 --shard 1/2 --drop --eval"),
        ({"batch_size": np.int64(4), "shard": "2/3", "shuffle_window": 4}, "--batch 4 --shard 2/3 --shuffle-window 4"),
        ({"shard": (1, 3), "shuffle": True, "sticky": True}, "--shard 1/3 --shuffle --sticky"),
        ({"endless": True, "epochs": 3, "cache": "decoded", "cache_size": "1MB"}, "--endless --epochs 3"),
        ({"label_offset": 3, "workers": 3, "shuffle": False, "seed": None}, "--label-offset 3"),
    ],
)
def test_batches_equal_the_commands(photos, recipe_file, tmp_path, options, flags):
    want = run(recipe_file, photos, tmp_path, *flags.split())
    loader = fixpix.Loader(RECIPE, photos, **options)
    assert len(loader) == len(want)
    assert freeze(loader) == freeze(want)
    assert loader.spec == {name: fixpix.ArraySpec(array.shape, array.dtype) for name, array in want[0].items()}


@pytest.mark.skipif("FIXPIX_CORPUS" not in os.environ, reason="needs FIXPIX_CORPUS")
def test_photographs_equal_the_commands(tmp_path):
    source = Path(os.environ["FIXPIX_CORPUS"], "photos", "n01*")
    want = run("imagenet-train", source, tmp_path, "--batch", 8, "--shuffle", "--epochs", 2)
    loader = fixpix.Loader("imagenet-train", source, batch_size=8, shuffle=True, cache="encoded")
    assert freeze(loader) + freeze(loader) == freeze(want)


def test_the_keywords_are_the_commands_options():
    flags = set(re.findall(r"^ +--([a-z-]+)", command("run", "--help").stdout, re.MULTILINE))
    keywords = {flag.replace("-", "_") for flag in flags - {"out", "discard", "resume", "batch"}}
    assert set(LoaderOptions.__annotations__) == keywords | {"batch_size"}


def test_each_loop_takes_an_epoch_and_a_break_loses_nothing(photos):
    want = freeze(fixpix.Loader(RECIPE, photos, batch_size=5, shuffle=True, epochs=3))
    loader = fixpix.Loader(RECIPE, photos, batch_size=5, shuffle=True)
    assert freeze(islice(loader, 2)) == want[:2]
    assert (len(loader), loader.remaining, loader.epoch) == (5, 3, 0)
    assert freeze(loader) == want[2:5]
    assert freeze(islice(loader, 5)) == want[5:10]  # a break at the last batch
    loop = iter(loader)
    assert freeze(loop) == want[10:]
    assert list(loop) == []
    assert (loader.epoch, loader.classes, loader.stats()["samples"]) == (3, ["cats", "dogs"], 3 * SAMPLES)


@pytest.mark.parametrize("sticky", [False, True])
def test_stats_give_the_hit_rate_and_name_the_cure(photos, sticky):
    loader = fixpix.Loader(RECIPE, photos, shuffle=True, shard=(0, 4), cache="encoded", sticky=sticky)
    freeze(loader), freeze(loader)
    stats = loader.stats()
    assert stats["cache_hits"] + stats["cache_misses"] == stats["samples"] / 2
    assert (stats["hit_rate"] == 1) == sticky
    assert stats["summary"].endswith("100.0%" if sticky else "set sticky=True")


def test_a_loop_ends_when_another_finishes_its_epoch(photos):
    loader = fixpix.Loader(RECIPE, photos, batch_size=5)
    later = iter(loader)
    assert [len(list(loader)) for _ in islice(loader, 3)] == [4]
    assert len(list(later)) == 5


def test_a_run_of_epochs_ends_and_an_endless_one_does_not(photos):
    loader = fixpix.Loader(RECIPE, photos, epochs=2)
    assert (len(list(loader)), list(loader), loader.remaining) == (2, [], 0)
    endless = fixpix.Loader(RECIPE, photos, endless=True)
    assert endless and endless.remaining is None
    assert [batch["valid"].all() for batch in islice(endless, 5)] == [True] * 5
    with pytest.raises(TypeError, match="endless"):
        len(endless)


def test_the_state_counts_the_batches_handed_over(photos):
    def new(**options):
        return fixpix.Loader(RECIPE, photos, batch_size=4, shuffle=True, epochs=2, prefetch=8, **options)

    loader = new()
    states, want = [loader.state_dict()], []
    for batch in loader:
        want.append(frozen(batch))
        states.append(loader.state_dict())
    assert [state["batches"] for state in states] == list(range(13))
    other = new(workers=1)
    for taken in (5, 0, 12, 6):
        other.load_state_dict(json.loads(json.dumps(states[taken], sort_keys=True)))
        assert freeze(islice(other, 3)) == want[taken : taken + 3]
    with pytest.raises(fixpix.ConfigError, match="the seed was 0, and is now 1"):
        new(seed=1).load_state_dict(states[1])
    with pytest.raises(fixpix.ConfigError, match="lacks its version"):
        other.load_state_dict({})
    assert freeze(other) == want[9:]


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, lambda loader: pickle.loads(pickle.dumps(loader))])
def test_a_copy_goes_on_alone_from_the_same_place(photos, monkeypatch, duplicate):
    monkeypatch.chdir(photos.parent)
    with fixpix.Loader(RECIPE, photos.name, batch_size=4, shuffle=True) as loader:
        next(iter(loader))
        monkeypatch.chdir("/")
        twin, want = duplicate(loader), freeze(loader)
    assert freeze(twin) == want


def test_repr_says_what_was_read(photos):
    assert re.match(
        r"<fixpix.Loader of 22 samples read as .*2 classes \(cats, dogs\)", repr(fixpix.Loader(RECIPE, photos))
    )


def test_threads_share_out_the_batches(photos):
    loader = fixpix.Loader(RECIPE, photos, batch_size=1, epochs=10)
    with ThreadPoolExecutor(4) as pool:
        shares = pool.map(lambda _: [int(batch["index"][0]) for batch in loader], range(4))
    assert sorted(sum(shares, [])) == sorted(list(range(SAMPLES)) * 10)


def test_bfloat16_is_ml_dtypes_or_else_its_bits(photos, monkeypatch):
    recipe = {**RECIPE, "output": {"dtype": "bfloat16", "layout": "nchw"}}
    (exact,) = fixpix.Loader(RECIPE, photos)
    with monkeypatch.context() as without:
        without.setitem(sys.modules, "ml_dtypes", None)
        (bits,) = fixpix.Loader(recipe, photos)
    assert bits["image"].dtype == np.uint16
    np.testing.assert_allclose((bits["image"].astype(np.uint32) << 16).view(np.float32), exact["image"], rtol=2**-8)
    bfloat16 = pytest.importorskip("ml_dtypes").bfloat16
    loader = fixpix.Loader(recipe, photos)
    (batch,) = loader
    assert batch["image"].dtype == loader.spec["image"].dtype == bfloat16
    assert frozen(batch) == frozen(bits)


def test_paths_may_be_any_bytes_and_look_like_options(photos, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = [b"caf\xe9.png", "--猫 1.png"]
    for name in names:
        shutil.copy(photos / "cats" / "00.png", os.fsdecode(name))
    (batch,) = fixpix.Loader(RECIPE, names)
    assert batch["valid"].sum() == 2


def test_an_options_path_may_be_any_bytes(photos, tmp_path):
    classes = os.fsencode(tmp_path) + b"/caf\xe9.txt"
    with open(classes, "w") as file:
        file.write("dogs\ncats\n")
    assert list(fixpix.Loader(RECIPE, photos, classes=classes).classes) == ["dogs", "cats"]


def test_a_set_of_paths_is_sorted(photos):
    paths = sorted(map(str, photos.glob("*/*.png")))
    assert freeze(fixpix.Loader(RECIPE, set(paths))) == freeze(fixpix.Loader(RECIPE, paths))


def test_a_raw_listing_is_not_sharded(photos):
    listed = [file for folder in photos.iterdir() for file in folder.iterdir()]
    ordered = sorted(listed)
    assert listed != ordered
    for source in (listed, iter(listed)):
        with pytest.raises(fixpix.ConfigError, match=r"give sorted\(paths\)"):
            fixpix.Loader(RECIPE, source, shard=(0, 2))
    split = random.Random(0).sample(ordered, 20)
    for source, shard in [(listed, None), (listed, (0, 1)), (tuple(listed), "0/2"), (ordered, "0/2"), (split, "0/2")]:
        (batch,) = fixpix.Loader(RECIPE, source, shard=shard)
        assert tuple(batch["source_size"][0]) == pixels(int(source[0].stem)).shape[:2]


@pytest.mark.parametrize("source", [None, {"train": "photos"}, iter([("cat.png", 0)]), png(pixels(0))])
def test_what_is_no_source(source):
    with pytest.raises(TypeError, match=r"^a source .{40,120}$"):
        fixpix.Loader(RECIPE, source)


def test_values_as_numpy_and_configuration_libraries_give_them(photos):
    want = freeze(fixpix.Loader(RECIPE, photos, batch_size=4, shard=(1, 2)))
    cache = enum.Enum("Cache", {"ON": "encoded"}, type=str).ON
    options = {"batch_size": np.array(4), "shard": np.array([1, 2]), "cache": cache, "field": {"label": None}}
    for dtype in (np.float32, np.dtype("float32")):
        recipe = {**RECIPE, "steps": tuple(RECIPE["steps"]), "output": {"dtype": dtype, "layout": "nchw"}}
        assert freeze(fixpix.Loader(recipe, photos, **options)) == want


def test_fields_are_a_dict(photos, tmp_path):
    (tmp_path / "list.csv").write_text("shot,kind\ncats/00.png,4\ndogs/11.png,2\n")
    roles = {"image": "shot", "label": "kind"}
    (batch,) = fixpix.Loader(RECIPE, tmp_path / "list.csv", field=roles, images=photos, batch_size=2)
    assert batch["label"].tolist() == [4, 2]


@pytest.mark.parametrize(("recipe", "source"), [("imagenet-trian", ""), ("imagenet-train", "missing")])
def test_errors_have_the_commands_message(photos, recipe, source):
    with pytest.raises(fixpix.ConfigError) as raised:
        fixpix.Loader(recipe, photos / source)
    said = command("run", recipe, photos / source, "--discard").stderr
    assert said == f"fixpix: {raised.value}\n"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"batch_size": 0}, 'batch_size cannot be "0": it must be a whole number'),
        ({"shard": (2, 2)}, 'shard cannot be "2/2"'),
        ({"cache": "encode"}, 'cache cannot be "encode": .*did you mean "encoded"'),
        ({"allow_outside": "maybe"}, 'allow_outside cannot be "maybe": it must be True or False'),
        ({"label_offset": 0.5}, 'label_offset cannot be "0.5"'),
        ({"shufle": None}, '"shufle": did you mean "shuffle"'),
    ],
)
def test_errors_name_keywords(photos, options, message):
    with pytest.raises(fixpix.ConfigError, match=message) as raised:
        fixpix.Loader(RECIPE, photos, **options)
    assert "--" not in str(raised.value)


def test_mistakes_in_python_are_named(photos):
    with pytest.raises(fixpix.ConfigError, match='"on_eror": did you mean "on_error"'):
        fixpix.Loader(RECIPE, photos, on_eror="skip")
    with pytest.raises(fixpix.ConfigError, match='"batchsize": did you mean "batch_size"'):
        fixpix.Loader(RECIPE, photos, batchsize=2)
    with pytest.raises(fixpix.ConfigError, match='unknown option "out"'):
        fixpix.Loader(RECIPE, photos, out="batches")
    with pytest.raises(fixpix.ConfigError, match='"random_flop".*"random_flip"'):
        fixpix.Loader({"version": 1, "steps": ["random_flop"]}, photos)
    with pytest.raises(fixpix.ConfigError):
        fixpix.Loader(RECIPE, [])
    with pytest.raises(TypeError, match="classes cannot be a list"):
        fixpix.Loader(RECIPE, photos, classes=["cats", "dogs"])
    with pytest.raises(TypeError, match="a recipe is a path"):
        fixpix.Loader(224, photos)


def test_a_bad_sample_raises_or_is_skipped(photos, tmp_path, caplog):
    source = shutil.copytree(photos, tmp_path / "photos")
    bad = source / "cats" / "05.png"
    sound = bad.read_bytes()
    bad.write_bytes(sound[:40])

    skipping = fixpix.Loader(RECIPE, source, on_error="skip", epochs=2)
    assert [batch["valid"].sum() for batch in skipping] == [SAMPLES - 1] * 2
    assert list(skipping.skipped) == [5]
    assert caplog.messages == [f"fixpix: skipped {skipping.skipped[5]}"]

    loop = iter(fixpix.Loader(RECIPE, source, batch_size=4))
    next(loop)
    with pytest.raises(fixpix.SampleError) as raised:
        next(loop)
    error = pickle.loads(pickle.dumps(raised.value))
    assert (error.index, error.name, str(error)) == (5, str(bad), str(skipping.skipped[5]))
    bad.write_bytes(sound)
    assert next(loop)["index"].tolist() == [4, 5, 6, 7]


@pytest.mark.parametrize("options", [{}, {"epochs": 2}, {"endless": True}, {"shard": (1, 2)}], ids=str)
def test_skipping_every_sample_is_an_error(photos, options):
    with pytest.raises(fixpix.SampleError, match=r"every sample was skipped; the last was sample \d+ "):
        list(islice(fixpix.Loader("cifar", photos, batch_size=4, on_error="skip", **options), 20))


def test_boxes_past_max_are_counted_and_logged(tmp_path, caplog):
    for i, count in enumerate([300, 400, 301, 302]):
        np.savez(tmp_path / f"{i}.npz", image=pixels(i), boxes=[[0, 0, 99, 99]] * count)
    loader = fixpix.Loader({**RECIPE, "targets": {"boxes": {"max": 300}}}, tmp_path / "*.npz", batch_size=1, epochs=2)
    assert sum(batch["boxes_lost"].sum() for batch in loader) == loader.stats()["boxes_lost"] == 206
    assert [re.search(r"fit so far: (\d+)", message)[1] for message in caplog.messages] == ["100", "103", "206"]


def test_a_dict_may_be_a_models_config(photos, tmp_path):
    config = {"image_processor_type": "ViTImageProcessor", "size": 16}
    (tmp_path / "preprocessor_config.json").write_text(json.dumps(config))
    assert freeze(fixpix.Loader(config, photos)) == freeze(fixpix.Loader(tmp_path, photos))


def test_a_dict_takes_a_base_and_needs_no_version(photos, tmp_path):
    (tmp_path / "preprocessor_config.json").write_text('{"image_processor_type": "ViTImageProcessor", "size": 16}')
    recipe = {"base": tmp_path, "steps": [fixpix.ops.RandomResizedCrop(), fixpix.ops.RandomFlip()]}
    want, evaluated, trained = (
        next(iter(fixpix.Loader(each, photos, eval=evaluate)))["image"]
        for each, evaluate in [(tmp_path, False), (recipe, True), (recipe, False)]
    )
    assert np.array_equal(evaluated, want)
    assert trained.shape == want.shape and not np.array_equal(trained, want)
    with pytest.raises(fixpix.ConfigError, match="targets belongs in the recipe"):
        fixpix.Loader(tmp_path, photos, targets={"mask": {}})
