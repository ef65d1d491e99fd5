"""Times image processors in turn, from JPEG bytes to a model's inputs, an image a call and on one core.

    PYTHON bench/processors/compare.py PHOTOS MODEL... [--large FILE]

PHOTOS is a folder of JPEG files, and each MODEL a model's folder. PYTHON has fixpix, transformers and torchvision.
"""

import argparse
import io
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

import torch
import transformers
from PIL import Image

import fixpix

HERE = Path(__file__).resolve().parent


def timed(work: Callable[[bytes], object], files: list[bytes]) -> float:
    start = time.perf_counter()
    for file in files:
        inputs = work(file)  # held until the next has been made, as in a caller's loop
    del inputs
    return time.perf_counter() - start


def race(model: Path, paths: list[Path], binary: Path, rounds: int) -> str:
    """Returns a row's figures. The machine's speed drifts, so ratios are taken within each round."""
    files = [path.read_bytes() for path in paths]
    peer = transformers.AutoImageProcessor.from_pretrained(model, local_files_only=True)

    def theirs(file: bytes) -> object:
        image = Image.open(io.BytesIO(file))
        return peer(images=image if image.mode == "RGB" else image.convert("RGB"), return_tensors="pt")

    with (
        fixpix.Processor(model) as ours,
        subprocess.Popen([binary, model, *paths], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as go,
    ):

        def in_go() -> float:
            print(file=go.stdin, flush=True)
            return float(go.stdout.readline() if go.stdout else "")

        times = [(timed(theirs, files), timed(ours, files), in_go()) for _ in range(1 + rounds)][1:]
    milliseconds = [f"{median(column) / len(files) * 1e3:.2f}" for column in zip(*times, strict=True)]
    ratios = [f"{median(each[0] / each[i] for each in times):.1f}x" for i in (1, 2)]
    return " | ".join(milliseconds + ratios)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("photos", type=Path)
    parser.add_argument("models", type=Path, nargs="+")
    parser.add_argument("--large", type=Path, help="a photo to time by itself")
    parser.add_argument("--count", type=int, default=40, help="of the photos, spread over the folder")
    parser.add_argument("--rounds", type=int, default=5)
    args = parser.parse_args()

    paths = sorted(path for path in args.photos.rglob("*") if path.suffix.lower() in (".jpg", ".jpeg"))
    sets = {"photos": paths[:: max(len(paths) // max(args.count, 1), 1)][: args.count]}
    if args.large:
        sets[f"{round(Image.open(args.large).width * Image.open(args.large).height / 1e6)} megapixels"] = [args.large]
    with tempfile.TemporaryDirectory() as scratch:
        binary = Path(scratch, "processors")
        subprocess.check_call(["go", "build", "-o", binary], cwd=HERE)
        os.sched_setaffinity(0, [max(os.sched_getaffinity(0))])  # which the engine and the Go program inherit
        torch.set_num_threads(1)
        transformers.logging.set_verbosity_error()
        print("| model | input | transformers, ms | Python, ms | Go, ms | Python's ratio | Go's ratio |")
        print("| --- | --- | --: | --: | --: | --: | --: |")
        for name, files in sets.items():
            for model in args.models if files else ():
                print(f"| {model.name} | {name} | {race(model, files, binary, args.rounds)} |", flush=True)


if __name__ == "__main__":
    main()
