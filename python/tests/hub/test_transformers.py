"""What the processor does in Python, against transformers. python/conformance covers the models themselves."""

import io

import numpy as np
import pytest
from support import pixels

import fixpix

transformers = pytest.importorskip("transformers")
torch = pytest.importorskip("torch")
Image = pytest.importorskip("PIL.Image")

MODELS = {
    "CLIP": {"size": {"shortest_edge": 40}, "crop_size": {"height": 40, "width": 40}},
    "Qwen2VL": {},
    "Mllama": {"size": {"height": 32, "width": 32}},
    "Idefics3": {"size": {"longest_edge": 96}, "max_image_size": {"longest_edge": 32}},
}


@pytest.fixture(scope="module", params=MODELS)
def both(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    getattr(transformers, f"{request.param}ImageProcessor")(**MODELS[request.param]).save_pretrained(folder)
    return fixpix.Processor(folder), transformers.AutoImageProcessor.from_pretrained(folder)


def assert_same(got, want):
    assert list(got) == list(want)
    for name, value in want.items():
        if isinstance(value, list):
            assert [list(each) for each in got[name]] == value
        else:
            assert (type(got[name]), got[name].dtype) == (type(value), value.dtype)
            assert np.array_equal(got[name], value), name


def picture(seed, size=None):
    image = Image.fromarray(pixels(seed))
    return image.resize(size) if size else image


@pytest.mark.parametrize("mode", ["1", "L", "LA", "P", "PA", "RGBA", "CMYK", "YCbCr", "I;16", "F"])
def test_modes_are_converted(both, mode):
    ours, theirs = both
    image = Image.fromarray(pixels(0, 4))
    image = (image.convert("L") if mode in ("I;16", "F") else image).convert(mode)
    assert_same(ours(image, return_tensors="pt"), theirs(image, return_tensors="pt"))


def test_arrays_and_tensors(both):
    ours, theirs = both
    planes = np.ascontiguousarray(pixels(1).transpose(2, 0, 1))
    for images in [pixels(1), planes, [planes, pixels(2)], torch.from_numpy(planes), np.stack([planes, planes])]:
        assert_same(ours(images=images, return_tensors="np"), theirs(images=images, return_tensors="np"))


def test_only_a_file_is_turned_upright(both, tmp_path):
    ours, theirs = both
    exif = Image.Exif()
    exif[0x112] = 6
    picture(3, (70, 40)).save(path := tmp_path / "turned.jpg", exif=exif)
    upright = theirs(transformers.image_utils.load_image(str(path)), return_tensors="np")
    assert_same(ours(path), upright)
    assert_same(ours(path.read_bytes()), upright)
    stored = Image.open(io.BytesIO(path.read_bytes()))
    assert_same(ours(stored), theirs(stored, return_tensors="np"))
    assert ours.measure(stored) == ours.measure(pixels(0)[:1, :1].repeat(40, 0).repeat(70, 1))


@pytest.mark.parametrize("lengths", [(2,), (1, 1), (2, 2), (1, 3, 2), (2, 0, 1)])
def test_nested_lists(both, lengths):
    ours, theirs = both
    sizes = iter([(90, 30), (20, 20), (50, 70), (64, 64), (30, 100), (33, 60)])
    images = [[picture(i, next(sizes)) for i in range(length)] for length in lengths]
    options = {"return_row_col_info": True} if "Idefics3" in type(theirs).__name__ else {}
    assert_same(ours(images, return_tensors="pt", **options), theirs(images, return_tensors="pt", **options))


def test_only_floats_are_cast(both):
    got, want = (each(picture(0), return_tensors="pt").to("cpu", torch.float16) for each in both)
    assert_same(got, want)
    assert got.pixel_values.dtype == torch.float16
