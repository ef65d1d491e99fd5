"""Draws some pictures, and stores them with datasets, pyarrow and pandas. Run it in this folder."""

import io
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from datasets import ClassLabel, Dataset, Features, Image, List, Value
from PIL import Image as Pillow
from PIL import ImageDraw


def png(mode: str, fill: Any) -> bytes:
    picture, file = Pillow.new(mode, (16, 16)), io.BytesIO()
    ImageDraw.Draw(picture).rectangle((4, 4, 11, 11), fill)
    picture.save(file, "PNG")
    return file.getvalue()


NAMES = ["fox", "cat", "dog"]  # not sorted
PHOTOS = {name: png("RGB", (60 * i, 200, 255 - 60 * i)) for i, name in enumerate("abcd")}
for name, file in PHOTOS.items():
    Path(f"{name}.png").write_bytes(file)


def images(names: str) -> list[dict[str, Any]]:
    return [{"bytes": PHOTOS[name], "path": f"{name}.jpg"} for name in names]  # no file, or it drops the bytes


def save(name: str, **columns: tuple[Any, list[Any]]) -> None:
    features = Features({key: feature for key, (feature, _) in columns.items()})
    rows = Dataset.from_dict({key: values for key, (_, values) in columns.items()}, features)
    rows.to_parquet(f"{name}.parquet", batch_size=100)


label, text, box = ClassLabel(names=NAMES), Value("string"), List(Value("float32"), length=4)
save("ab", image=(Image(), images("ab")), label=(label, [1, 0]))
save("cd", image=(Image(), images("cd")), label=(label, [2, 1]))
save("unlabelled", image=(Image(), images("d")), label=(label, [-1]))
save("renamed", image=(Image(), images("cd")), label=(ClassLabel(names=sorted(NAMES)), [1, 0]))
save("paths", image=(Image(), [{"bytes": None, "path": f"images/{name}.png"} for name in "ab"]), label=(label, [1, 0]))
save("null", image=(Image(), [*images("a"), None]), label=(label, [None, 0]))
save("pairs", before=(Image(), images("ab")), after=(Image(), images("cd")))
save(
    "masks",
    label=(Image(), [{"bytes": png("L", i), "path": None} for i in (1, 2)]),
    pixel_values=(Image(), images("ab")),
)
save(
    "extras",
    photo=(Image(), images("ab")),
    file_name=(text, ["x/1.jpg", "x/2.jpg"]),
    animal=(label, [2, 0]),
    text=(text, ["a dog, " + "very " * 200 + "small", None]),
    tags=(List(text), [["big", "red"], []]),
    tokens=(List(Value("int32")), [[5, 6, 7], [8]]),
    weight=(Value("float32"), [0.1, 2]),
    seen=(List(label), [[0, 2], []]),
)


def objects(name: str, boxes: list[list[int]], **more: list[float]) -> None:
    """Stores a, with some objects, and b, with none, as a structure of lists."""
    fields = {"bbox": List(box), "category": List(label), **{key: List(Value("float32")) for key in more}}
    first = {"bbox": boxes, "category": [2, 0, 1][: len(boxes)], **more}
    save(name, image=(Image(), images("ab")), objects=(fields, [first, {key: [] for key in first}]))


SIZES = [[4, 4, 8, 8], [9, 1, 2, 3], [1, 9, 3, 2]]
objects("sizes", SIZES)
objects("centres", [[9, 9, 8, 8], [9, 9, 2, 3]])
objects("doubtful", [[4, 4, 8, 8], [1, 1, 2, 3]])
objects("corners_by_area", [[4, 4, 12, 12], [1, 1, 2, 3]], area=[64, 2])
objects("sizes_by_area", [[1, 1, 8, 8], [1, 1, 2, 3]], area=[64, 6])
objects("centres_by_area", [[4, 4, 8, 8], [1, 2, 2, 3]], area=[64, 6])
listed = [[{"bbox": SIZES[i], "category": category} for i, category in enumerate([2, 0, 1])], []]
save("listed", image=(Image(), images("ab")), objects=(List({"bbox": box, "category": label}), listed))

pq.write_table(pa.table({"image": images("abcd"), "label": [1, 0, 2, 1]}), "pyarrow.parquet", row_group_size=3)
frame = pd.DataFrame({"jpg": list(PHOTOS.values()), "class": pd.Categorical(["dog", "cat", "fox", "dog"])})
frame.iloc[[0]].to_parquet("pandas_a.parquet")
frame.iloc[[1, 2]].to_parquet("pandas_bc.parquet")
frame.iloc[[3, 0, 2]].to_parquet("pandas_dac.parquet", compression="zstd")  # with an index column
frame.assign(split=["train", "val", "train", "val"], **{"class": [1, 0, None, 2]}).to_parquet("pandas_split.parquet")
pd.DataFrame({"file_name": ["a.png", "b.png"], "label": ["dog", "cat"]}).to_parquet("metadata.parquet")
pd.DataFrame({"image": [PHOTOS["a"]], "x": [8], "y": [8], "w": [8], "h": [8]}).to_parquet("sides.parquet")
