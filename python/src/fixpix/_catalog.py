"""What the engine chooses an object's samples by: their names, their labels and some columns."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any


def is_needed(options: Mapping[str, Any]) -> bool:
    return any(options.get(keyword) for keyword in ("where", "holdout", "weight_column", "balance"))


def columns_named(options: Mapping[str, Any]) -> set[str]:
    """Returns the columns that the engine's form of some options names."""
    where = options.get("where") or []
    conditions = where if isinstance(where, list) else [where]
    names = {re.split("!?=", str(condition))[0].strip() for condition in conditions}
    return names | {str(options.get("weight_column"))} if options.get("weight_column") else names


def as_cell(value: Any) -> str:
    """Returns a value as a list's cell would have it."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    return "" if value is None or value != value else str(value)
