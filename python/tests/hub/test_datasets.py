"""Hugging Face's data sets, DataFrames and Pillow's images as sources."""

import io
import pickle

import numpy as np
import pytest
from support import BRANCHED, CAPTIONS, CLIP, RECIPE, SAMPLES, freeze, pixels, png

import fixpix

datasets = pytest.importorskip("datasets")
pandas = pytest.importorskip("pandas")
Image = pytest.importorskip("PIL.Image")


@pytest.fixture(scope="module")
def pairs(photos):
    return [(str(path), path.parent.name) for path in sorted(photos.glob("*/*.png"))]


def hub(images, labels, names=("cats", "dogs")):
    features = datasets.Features({"img": datasets.Image(), "label": datasets.ClassLabel(names=list(names))})
    return datasets.Dataset.from_dict({"img": images, "label": labels}, features)


@pytest.fixture(scope="module")
def stored(pairs, tmp_path_factory):
    """The photos' bytes, mapped from two files."""
    folder = tmp_path_factory.mktemp("stored")
    hub(*map(list, zip(*pairs))).save_to_disk(folder, num_shards=2)
    return datasets.load_from_disk(folder)


VIEWS = {
    "plain": lambda data: data,
    "torch": lambda data: data.with_format("torch"),
    "some columns": lambda data: data.add_column("image", ["x.png"] * SAMPLES).with_format("np", ["img", "label"]),
    "undecoded": lambda data: data.cast_column("img", datasets.Image(decode=False)),
    "transformed": lambda data: data.with_transform(lambda batch: {"image": batch["img"], "label": batch["label"]}),
}


@pytest.mark.parametrize("view", VIEWS)
def test_batches_equal_the_folders(photos, stored, view):
    options = {"batch_size": 5, "shuffle": True, "shard": (0, 2), "epochs": 2}
    loader = fixpix.Loader(RECIPE, VIEWS[view](stored), **options)
    assert loader.classes == ["cats", "dogs"]
    assert freeze(loader) == freeze(fixpix.Loader(RECIPE, photos, **options))


def test_bytes_are_not_decoded_in_python(photos, stored, pairs, monkeypatch):
    paths = hub(*map(list, zip(*pairs)))
    monkeypatch.delattr(Image, "open")
    for data in (stored, paths):
        loader = fixpix.Loader(RECIPE, data)
        assert freeze(pickle.loads(pickle.dumps(loader))) == freeze(loader) == freeze(fixpix.Loader(RECIPE, photos))


def test_index_maps_are_followed_and_fingerprinted(stored, pairs):
    numbered = stored.add_column("n", range(SAMPLES))
    chosen = numbered.shuffle(seed=1).select(range(3, 20))
    loader = fixpix.Loader(RECIPE, chosen)
    state = loader.state_dict()
    assert freeze(loader) == freeze(fixpix.Loader(RECIPE, [pairs[n] for n in chosen["n"]]))
    fixpix.Loader(RECIPE, numbered.shuffle(seed=1).select(range(3, 20))).load_state_dict(state)
    with pytest.raises(fixpix.ConfigError, match="have changed"):
        fixpix.Loader(RECIPE, numbered.shuffle(seed=2).select(range(3, 20))).load_state_dict(state)


def test_a_class_labels_own_order_stays(pairs):
    loader = fixpix.Loader(RECIPE, hub([path for path, _ in pairs[:3]], [1, 0, -1], ("zebra", "ant")), batch_size=3)
    assert (loader.classes, next(iter(loader))["label"].tolist()) == (["zebra", "ant"], [1, 0, -1])


@pytest.mark.parametrize("of_dicts", [False, True])
def test_targets_equal_the_files(annotated_files, of_dicts):
    one = {"bbox": datasets.List(datasets.Value("float32"), 4), "category": datasets.ClassLabel(names=["no", "yes"])}
    objects = datasets.List(one) if of_dicts else {name: datasets.List(each) for name, each in one.items()}
    features = {"image": datasets.Image(), "annotation": datasets.Image(), "label": datasets.Value("int8")}
    boxes = {"bbox": [[1, 1, 6, 6], [2, 2, 4, 4]], "category": [1, 1]}
    boxes = [dict(zip(boxes, each)) for each in zip(*boxes.values())] if of_dicts else boxes
    rows = [
        {"image": png(file["image"]), "annotation": png(file["mask"]), "label": int(file["label"]), "objects": boxes}
        for file in (dict(np.load(path)) for path in sorted(annotated_files.parent.glob("*.npz")))
    ]
    data = datasets.Dataset.from_list(rows, datasets.Features({**features, "objects": objects}))
    targets = {"mask": {}, "boxes": {"max": 1, "input_format": "xywh"}}
    loader = fixpix.Loader({**BRANCHED, "targets": targets}, data)
    assert loader.classes == ["no", "yes"]
    assert freeze(loader) == freeze(fixpix.Loader(BRANCHED, annotated_files))


def test_captions_and_a_dict_of_splits(captioned):
    data = datasets.Dataset.from_dict({"image": [str(captioned / f"{i}.png") for i in range(5)], "text": CAPTIONS})
    assert freeze(fixpix.Loader(CLIP, data)) == freeze(fixpix.Loader(CLIP, captioned / "list.csv"))
    with pytest.raises(TypeError, match=r"source\['train'\]"):
        fixpix.Loader(CLIP, datasets.DatasetDict(train=data))
    with pytest.raises(TypeError, match="a length and items"):
        fixpix.Loader(CLIP, data.to_iterable_dataset())


def test_a_frames_rows_go_by_position(photos, pairs):
    frame = pandas.DataFrame(pairs[::-1], columns=["path", "label"]).iloc[::-1]
    assert freeze(fixpix.Loader(RECIPE, frame)) == freeze(fixpix.Loader(RECIPE, photos))
    few = frame.iloc[:3]
    for labels, want in [
        ([2.0, np.nan, 0.0], [2, -1, 0]),
        (pandas.array([2, None, 0], "Int64"), [2, -1, 0]),
        (pandas.Categorical(["a", None, "z"], ["z", "a"]), [1, -1, 0]),
    ]:
        (batch,) = fixpix.Loader(RECIPE, few.assign(label=labels), batch_size=3)
        assert batch["label"].tolist() == want


@pytest.mark.parametrize("mode", ["RGB", "L", "1", "P", "RGBA", "LA"])
def test_pillows_images_equal_their_files(mode):
    Image.fromarray(pixels(0, 4)).convert(mode).save(file := io.BytesIO(), "PNG")
    want = freeze(fixpix.Loader(RECIPE, [file.getvalue()]))
    assert freeze(fixpix.Loader(RECIPE, [Image.open(file)])) == want


def test_a_picture_that_pillow_cannot_read_is_a_bad_sample():
    good = png(pixels(0))
    data = hub([b"nothing", good, good[:200]], [0, 1, 0]).with_transform(lambda batch: batch)
    (batch,) = fixpix.Loader(RECIPE, data, on_error="skip", batch_size=3)
    assert batch["valid"].tolist() == [False, True, False]
    with pytest.raises(fixpix.SampleError, match="sample 0") as raised:
        list(fixpix.Loader(RECIPE, data))
    assert isinstance(raised.value.__cause__, Image.UnidentifiedImageError)


def test_a_holdout_goes_by_the_stored_paths(photos):
    files = sorted(photos.glob("*/*"))
    rows = {
        "image": [{"bytes": file.read_bytes(), "path": file.name} for file in files],
        "label": [file.parent.name for file in files],
    }
    dataset = datasets.Dataset.from_dict(rows).cast_column("image", datasets.Image()).shuffle(seed=1)

    def held_out(source):
        (batch,) = fixpix.Loader(RECIPE, source, holdout=0.3, split="val", eval=True)
        return sorted(image.tobytes() for image in batch["image"][batch["valid"]])

    assert held_out(dataset) == held_out(photos)
