import sys

import numpy as np
import pytest

import fixpix

torch = pytest.importorskip("torch")
pytest.importorskip("fixpix.torch")
DataLoader = torch.utils.data.DataLoader
cross_entropy = torch.nn.functional.cross_entropy


@pytest.fixture
def load(recipe, samples):
    return lambda: fixpix.Loader(recipe, samples, batch_size=4, shuffle=True)


def indices(batches):
    return [batch["index"].tolist() for batch in batches]


@pytest.mark.parametrize("ml_dtypes", [True, False])
def test_epochs_through_a_dataloader_are_the_loaders(recipe, load, monkeypatch, ml_dtypes):
    if not ml_dtypes:
        monkeypatch.setitem(sys.modules, "ml_dtypes", None)
    batches = DataLoader(fixpix.torch.Dataset(load()), batch_size=None)
    recipe["output"] = {"dtype": "float32"}  # bfloat16 holds whole numbers to 256 exactly
    host = load()
    got, want = [*batches, *batches], [*host, *host]
    assert (len(batches), len(got)) == (3, 6)
    assert repr(batches.dataset).startswith("<fixpix.torch.Dataset of 10 samples")
    assert (got[0]["image"].dtype, got[0]["mask"].dtype) == (torch.bfloat16, torch.int64)
    for ours, theirs in zip(got, want):
        ours["image"] = ours["image"].float()
        ours["mask"][ours["mask"] == -100] = 255
        assert ours.keys() == theirs.keys()
        for name in theirs:
            rows = slice(None) if name in ("valid", "index") else theirs["valid"]
            np.testing.assert_array_equal(ours[name].numpy()[rows], theirs[name][rows])


def test_bfloat16_is_told_from_uint16_without_ml_dtypes(recipe, load, monkeypatch):
    recipe["targets"] = {"extras": [{"name": "id", "dtype": "uint16"}]}
    monkeypatch.setitem(sys.modules, "ml_dtypes", None)
    batch = next(iter(fixpix.torch.Dataset(load())))
    assert (batch["image"].dtype, batch["id"].dtype) == (torch.bfloat16, torch.uint16)


def test_only_class_ids_are_copied(load, given):
    batch = next(iter(DataLoader(fixpix.torch.Dataset(load()), batch_size=None)))
    assert {name for name, tensor in batch.items() if tensor.data_ptr() != given[0][name].ctypes.data} == {
        "label",
        "mask",
    }


def test_cross_entropy_takes_every_batch(small, colours):
    source, model = colours(9, unlabelled=1, bad=1), torch.nn.Sequential(torch.nn.Flatten(), torch.nn.Linear(48, 2))
    ours, theirs = (fixpix.Loader(small, source, batch_size=8, on_error="skip") for _ in range(2))
    for batch, raw in zip(fixpix.torch.Dataset(ours), theirs):
        real = raw["label"] >= 0
        want = cross_entropy(model(torch.tensor(raw["image"][real])), torch.tensor(raw["label"][real]).long())
        torch.testing.assert_close(cross_entropy(model(batch["image"]), batch["label"]), want)


@pytest.mark.parametrize(
    "mask, void",
    [
        ({}, 255),
        ({"fill": 0}, 255),
        ({"fill": 0, "dtype": "uint16"}, None),
        ({"fill": -1, "dtype": "int32", "remap": {255: -1}}, -1),
        ({"fill": 65535, "dtype": "uint16", "remap": {2: 65535}}, 65535),
    ],
)
def test_void_pixels_and_padding_are_ignored(small, segments, mask, void):
    recipe = {**small, "targets": {"mask": mask}}
    ours, theirs = (fixpix.Loader(recipe, segments, batch_size=16) for _ in range(2))
    (batch,), (raw,) = fixpix.torch.Dataset(ours), theirs
    assert void is None or void in raw["mask"][:10]
    assert batch["mask"][:10].tolist() == np.where(raw["mask"] == void, -100, raw["mask"].astype(int))[:10].tolist()
    assert (batch["mask"][10:] == -100).all()
    assert cross_entropy(torch.zeros(16, 256, 4, 4), batch["mask"]) == pytest.approx(np.log(256))


def test_batch_normalisation_sees_only_real_images(small, colours):
    *_, batch = fixpix.torch.Dataset(fixpix.Loader({**small, "output": {"layout": "nchw"}}, colours(), batch_size=8))
    norm = torch.nn.BatchNorm2d(3)
    torch.testing.assert_close(norm(batch["image"])[:2], norm(batch["image"][batch["valid"]]))


def test_partners_labels_are_ignored_where_there_are_none(small, colours):
    recipe = {**small, "steps": [*small["steps"], "mix_up"]}
    *_, batch = fixpix.torch.Dataset(fixpix.Loader(recipe, colours(), batch_size=8))
    losses = cross_entropy(torch.zeros(8, 2), batch["partner_label"][:, 0], reduction="none")
    assert (losses > 0).tolist() == batch["valid"].tolist()


def test_the_loop_after_a_peek_takes_the_whole_epoch(load):
    dataset, host = fixpix.torch.Dataset(load()), load()
    next(iter(dataset))
    assert indices(dataset) == indices(host)


def test_a_restored_loop_takes_the_rest_of_its_epoch(load):
    dataset, other, host = fixpix.torch.Dataset(load()), fixpix.torch.Dataset(load()), load()
    want = indices([*host, *host])[1:]
    next(iter(dataset))
    state = dataset.state_dict()
    for restored in (dataset, other):
        restored.load_state_dict(state)
        assert indices([*restored, *restored]) == want


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_dataloaders_workers_are_refused(load):
    batches = DataLoader(fixpix.torch.Dataset(load()), batch_size=None, num_workers=1, multiprocessing_context="fork")
    with pytest.raises(fixpix.ConfigError, match="num_workers=0"):
        list(batches)


@pytest.mark.parametrize(("shard", "warnings"), [(None, 1), ((1, 2), 0), ((0, 1), 0)])
def test_ranks_without_a_shard_are_told(recipe, samples, monkeypatch, caplog, shard, warnings):
    monkeypatch.setattr(torch.distributed, "is_initialized", lambda: True)
    monkeypatch.setattr(torch.distributed, "get_world_size", lambda: 2)
    fixpix.torch.Dataset(fixpix.Loader(recipe, samples, shard=shard))
    assert caplog.text.count("every rank reads all samples") == warnings
