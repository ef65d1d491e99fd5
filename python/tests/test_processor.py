"""The processor, on recipes. hub/test_transformers.py holds it to transformers."""

import copy
import json
import os
import pickle
import signal
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support import RECIPE, descriptors, engine_pid, frozen, pixels, png, script, shared_mappings

import fixpix

PATCHES = {
    "version": 2,
    "steps": [{"resize_to_fit": {"multiple": 8, "snap": "up"}}, {"patchify": {"size": 4, "merge": 2}}],
    "output": {
        "dtype": "float32",
        "join": "concatenate",
        "arrays": [{"name": "pixel_values", "from": "image"}, {"name": "grid", "from": "grid", "dtype": "int64"}],
    },
}
BUDGETED = {**PATCHES, "output": {**PATCHES["output"], "budgets": [128, 512]}}


def blank(height, width):
    return np.full((height, width, 3), 7, np.uint8)


def address(array):
    return array.__array_interface__["data"][0]


@pytest.fixture(scope="module")
def processor():
    with fixpix.Processor(PATCHES) as processor:
        yield processor


def test_every_form_of_an_image_gives_the_loaders_row(photos, monkeypatch):
    (batch,) = fixpix.Loader(RECIPE, photos, eval=True)
    processor = fixpix.Processor(RECIPE)
    monkeypatch.chdir(photos)
    forms = [png(pixels(0)), bytearray(png(pixels(1))), photos / "cats/02.png", "cats/03.png", pixels(4)]
    forms.append(np.ascontiguousarray(pixels(5).transpose(2, 0, 1)))
    inputs = processor(images=forms, return_tensors="np")
    assert inputs.image.tobytes() == batch["image"][:6].tobytes() and inputs.image.flags.writeable
    assert frozen(processor(forms[0])) == frozen(processor([[forms[0]]]))
    assert frozen(processor(np.stack([pixels(0)] * 2))) == frozen(processor([pixels(0)] * 2))
    assert frozen(processor(pixels(0)[..., 0])) == frozen(processor(png(pixels(0)[..., 0])))


def test_a_header_tells_what_an_image_takes(processor):
    want = fixpix.Extent(size=(24, 40), grid=(6, 10), cells=60, tokens=15)
    assert processor.measure(blank(20, 33)) == processor.measure(png(blank(20, 33))[:45]) == want
    inputs = processor([blank(20, 33), blank(8, 8)])
    assert (inputs["pixel_values"].shape, inputs["grid"].tolist()) == ((64, 48), [[6, 10], [2, 2]])


def test_the_static_form_takes_the_smallest_budget_that_holds_a_call():
    static, images = fixpix.Processor(BUDGETED, static=True), [blank(8, 8), pixels(0)]
    assert static(images[0])["pixel_values"].shape == (1, 128, 48)
    (batch,) = fixpix.Loader(BUDGETED, images, batch_size=2)
    assert np.array_equal(static(images)["pixel_values"], batch["image"])
    with pytest.raises(fixpix.SampleError, match="sample 1"):
        static([blank(8, 8), blank(200, 200)])
    with pytest.raises(fixpix.ConfigError, match="budget"):
        fixpix.Processor(PATCHES, static=True)


@pytest.mark.parametrize(
    "bad",
    [b"", pytest.param(png(pixels(0))[:90], id="cut"), "gone.png", np.zeros((9, 9, 5), np.uint8), np.zeros(3), None],
)
def test_a_bad_image_is_named_and_costs_no_buffer(processor, bad):
    processor(pixels(0))
    before = descriptors(engine_pid(processor))
    for _ in range(10):
        with pytest.raises(fixpix.SampleError, match="^sample 1") as raised:
            processor([pixels(0), bad])
    assert raised.value.index == 1 and descriptors(engine_pid(processor)) <= before + 1


def test_bad_arguments(processor):
    for call in [lambda: processor([]), lambda: processor(pixels(0), return_tensors="tf")]:
        with pytest.raises(fixpix.ConfigError):
            call()
    with pytest.raises(fixpix.ConfigError, match="workers"):
        fixpix.Processor(PATCHES, workers=0)


def test_memory_is_reused_only_once_it_is_dropped(no_garbage):
    processor = fixpix.Processor(PATCHES, workers=1)
    kept = processor(pixels(0))["pixel_values"][3:]
    want, mappings = kept.copy(), shared_mappings()
    results = [(address(inputs.pixel_values), inputs.grid) for inputs in map(processor, map(pixels, range(1, 200)))]
    assert len({place for place, _ in results}) < 20 > shared_mappings() - mappings
    many = [processor(pixels(i % 3))["pixel_values"] for i in range(300)]
    processor.close()
    assert np.array_equal(kept, want) and all(np.array_equal(each, many[i % 3]) for i, each in enumerate(many))


def test_threads_copies_and_a_dead_engine(processor):
    calls = [[pixels(i + k) for k in range(1 + i % 3)] for i in range(60)]
    want = [frozen(processor(call)) for call in calls]
    with ThreadPoolExecutor(6) as threads:
        assert list(map(frozen, threads.map(processor, calls))) == want
    assert frozen(pickle.loads(pickle.dumps(processor(calls[0])))) == want[0]
    for twin in (copy.copy(processor), pickle.loads(pickle.dumps(processor))):
        assert frozen(twin(calls[1])) == want[1]
    os.kill(engine_pid(twin), signal.SIGKILL)
    with pytest.raises(fixpix.EngineError):
        twin(calls[1])
    assert frozen(twin(calls[1])) == want[1]


def test_a_fork_keeps_its_arrays_while_the_parent_goes_on():
    program = """
        import json, os, sys, numpy as np, fixpix
        processor = fixpix.Processor(json.loads(sys.argv[1]))
        gray = lambda level: processor(np.full((64, 64, 3), level, np.uint8))["pixel_values"]
        held, (wait, go) = gray(1), os.pipe()
        if not (child := os.fork()):
            os.read(wait, 1)
            os._exit(0 if (held == 1).all() and (gray(3) == 3).all() else 1)
        del held
        good = all((gray(2) == 2).all() for _ in range(20))
        os.write(go, b"!")
        print(good, os.waitpid(child, 0)[1])
    """
    with script(program, json.dumps(PATCHES)) as process:
        assert process.communicate(timeout=60)[0] == "True 0\n"
