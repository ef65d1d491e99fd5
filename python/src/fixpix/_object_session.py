"""The session of a loader whose source is a Python object."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ._engine import Connection, Engine, Message
from ._errors import from_fault
from ._objects import ObjectSource
from ._options import check_order
from ._session import Session, checked
from ._supplier import Supplier, lock_of
from ._tables import Table


class ObjectSession(Session):
    """Gives each engine that it starts a thread that reads the object."""

    _source: ObjectSource | None = None
    _supplier: Supplier | None = None

    def __init__(self, opening: Message, table: Table, options: Mapping[str, Any], *, ordered: bool) -> None:
        super().__init__(opening)
        self._table, self._options, self._ordered = table, options, ordered

    def __getstate__(self) -> dict[str, Any]:
        return {**super().__getstate__(), "_supplier": None}

    def _open_in(self, engine: Engine, connection: Connection) -> Message:
        opening = self._opening["open_loader"]
        if self._source is None:
            wanted = checked(connection.call(engine, {"needs": opening}))
            with lock_of(self._table.items):
                self._source = ObjectSource(self._table, wanted, self._options, opening["options"])
            if not self._ordered:
                check_order(self._source.paths, opening["options"])
        self._supplier = Supplier(self._source, engine, skips=opening["options"].get("on_error") == "skip")
        return connection.call(engine, {"open_loader": {**opening, "object": self._source.description}})

    def checked(self, reply: Message) -> Message:
        if "error" in reply and self._supplier is not None:
            raise self._supplier.exception(reply["error"], from_fault(reply["error"]))
        return checked(reply)
