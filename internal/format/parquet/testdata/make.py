"""Writes one table in many ways with pyarrow, and its cells as JSON. Run it in this folder."""

import decimal
import hashlib
import json
import random
from pathlib import Path
from typing import Any

import datasets
import pyarrow as pa
import pyarrow.parquet as pq

ROWS = 40
draw = random.Random(1)


def maybe(value: Any) -> Any:
    return None if draw.random() < 0.15 else value


def some(item: Any) -> Any:
    return maybe([maybe(item()) for _ in range(draw.randrange(4))])


def word() -> str:
    return draw.choice(["cat", "cats", 'a "dog"', "été", "[1]"])


def number() -> float:
    return draw.randrange(-40, 40) + draw.choice([0.25, 0.5])


COLUMNS: dict[str, tuple[Any, Any]] = {
    "int32": (pa.int32(), lambda: maybe(draw.randrange(-(2**31), 2**31))),
    "int64": (pa.int64(), lambda: maybe(draw.randrange(-(2**63), 2**63))),
    "uint32": (pa.uint32(), lambda: draw.randrange(2**32)),
    "uint64": (pa.uint64(), lambda: draw.randrange(2**64)),
    "float": (pa.float32(), lambda: maybe(number())),
    "double": (pa.float64(), lambda: maybe(draw.uniform(1, 2))),
    "bool": (pa.bool_(), lambda: maybe(draw.random() < 0.5)),
    "text": (pa.string(), lambda: maybe(word())),
    "texts": (pa.list_(pa.string()), lambda: some(word)),
    "grid": (pa.list_(pa.list_(pa.float64())), lambda: some(lambda: some(number))),
    "items": (pa.list_(pa.struct({"id": pa.int64()})), lambda: some(lambda: {"id": maybe(draw.randrange(9))})),
    "file": (pa.binary(), lambda: maybe(b"header " * 3 + bytes(draw.choices(b"abcdefgh", k=draw.randrange(30))))),
}
schema = pa.schema(pa.field(name, kind, nullable=name[0] != "u") for name, (kind, _) in COLUMNS.items())
values = {name: [make() for _ in range(ROWS)] for name, (_, make) in COLUMNS.items()}
table = pa.table(values, schema)


def encodings(whole: str, fraction: str, text: str) -> dict[str, Any]:
    chosen = {"int32": whole, "int64": whole, "float": fraction, "double": fraction, "text": text, "file": text}
    return {"use_dictionary": False, "column_encoding": chosen}


SMALL_PAGES = {"data_page_size": 1, "write_batch_size": 16}
WAYS: dict[str, dict[str, Any]] = {
    "default": {},
    "groups": {"row_group_size": 25, "compression": "gzip", "use_compliant_nested_type": False, "version": "2.4"},
    "indexed": {"compression": "none", "use_dictionary": False, "write_page_index": True, **SMALL_PAGES},
    "overflow": {"dictionary_pagesize_limit": 64, "write_page_index": True, "write_page_checksum": True, **SMALL_PAGES},
    "v2": {"data_page_version": "2.0", "compression": "zstd", **SMALL_PAGES},
    "deltas": {"data_page_version": "2.0", **encodings("DELTA_BINARY_PACKED", "PLAIN", "DELTA_LENGTH_BYTE_ARRAY")},
    "prefixes": encodings("BYTE_STREAM_SPLIT", "BYTE_STREAM_SPLIT", "DELTA_BYTE_ARRAY"),
}
for name, options in WAYS.items():
    pq.write_table(table, f"table_{name}.parquet", store_schema=False, write_statistics=name == "default", **options)


def cell(value: Any) -> str:
    if value is None or value == []:
        return ""
    if isinstance(value, bytes):
        return value.decode()
    if isinstance(value, str):
        return value
    return json.dumps(int(value) if isinstance(value, bool) else value, separators=(",", ":"), ensure_ascii=False)


values["items.id"] = [row and [item and item["id"] for item in row] for row in values.pop("items")]
cells = {name: [cell(value) for value in column] for name, column in values.items()}
Path("table.json").write_text(json.dumps(cells) + "\n")

odd = pa.table({"price": [decimal.Decimal("1.50")], "n": [1]})
pq.write_table(odd, "odd.parquet", compression={"n": "brotli"}, store_decimal_as_integer=True, store_schema=False)

# Values as large as photos, which the tests compute too.
large = [b"header " * 40 + b"".join(hashlib.sha256(bytes([i, j])).digest() for j in range(256)) for i in range(6)]
images = datasets.Dataset.from_dict(
    {"image": [{"bytes": value, "path": None} for value in large]}, datasets.Features(image=datasets.Image())
)
images.to_parquet("large_datasets.parquet")
pq.write_table(images.data.table, "large_pyarrow.parquet")
