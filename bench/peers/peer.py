"""How a peer answers bench/compare. Each peer_*.py runs in an environment of its own.

It prints its libraries' versions, and then answers each line of JSON with another:

    {"row": NAME} or {"cell": CELL}   ->  {"outputs": {LIBRARY: OUTPUT}, "errors": {LIBRARY: TEXT}}
    {"row": NAME, "files": SET}       ->  the same, for a row that decodes that folder of the inputs
    {"make": SET}                     ->  {"errors": {LIBRARY: TEXT}}, having written that folder
    {"time": LIBRARY, "seconds": S}   ->  {"us": MICROSECONDS}, an image of the last row or cell
"""

import itertools
import json
import math
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from inputs import Cell, Inputs

PROBES = 1024


@dataclass
class Workload:
    do: Callable[[Any], Any]
    items: Sequence[Any]
    laps: bool = False  # the items differ in cost, so a timing takes all of them equally often
    images: int = 1  # in an item
    picture: Callable[[Any], Any] = np.asarray  # turns what do returns into an array, channels last

    def __post_init__(self) -> None:
        self.turns = itertools.cycle(self.items)

    def output(self) -> dict[str, Any]:
        """Describes the first item's result: its number of values, and some that are evenly spaced."""
        values = self.picture(self.do(self.items[0]))
        probes = values.flat[np.arange(PROBES) * values.size // PROBES]
        return {"size": values.size, "probes": probes.astype(float).tolist()}

    def microseconds(self, seconds: float) -> float:
        do, lap = self.do, len(self.items) if self.laps else 1
        done, elapsed, count = 0, 0.0, lap
        while elapsed < seconds:
            items = list(itertools.islice(self.turns, count))
            start = time.perf_counter()
            for item in items:
                do(item)
            elapsed += time.perf_counter() - start
            done += count
            count = lap * math.ceil((seconds - elapsed) / elapsed * done / lap)
        return elapsed / done / self.images * 1e6


Workloads = dict[str, Workload]


@dataclass
class Library:
    version: str
    rows: Callable[[Inputs], Workloads] = lambda _: {}
    cell: Callable[[Inputs, Cell], Workload | None] = lambda *_: None  # None if it cannot do the cell
    on_files: Mapping[str, Callable[[list[bytes]], Workload | None]] = field(default_factory=dict)  # rows for any set
    make: Callable[[Inputs, str], None] = lambda *_: None


class Server:
    def __init__(self, libraries: Mapping[str, Library], inputs: Inputs) -> None:
        self.libraries, self.inputs = libraries, inputs
        self.rows: dict[str, Workloads] = {}
        self.chosen: Workloads = {}

    def find(self, name: str, request: dict[str, Any]) -> Workload | None:
        if "cell" in request:
            return self.libraries[name].cell(self.inputs, Cell(**request["cell"]))
        if on_files := self.libraries[name].on_files.get(request["row"]):
            return on_files(self.inputs.files(request["files"]))
        if request.get("files", "photos") != "photos":
            return None
        if name not in self.rows:
            self.rows[name] = {}  # so that a failure is reported once
            self.rows[name] = self.libraries[name].rows(self.inputs)
        return self.rows[name].get(request["row"])

    def choose(self, request: dict[str, Any]) -> dict[str, Any]:
        self.chosen, outputs, errors = {}, {}, {}
        for name in self.libraries:
            try:
                if workload := self.find(name, request):
                    outputs[name], self.chosen[name] = workload.output(), workload
            except Exception as error:  # each library has its own, and the others can go on
                errors[name] = repr(error)
        return {"outputs": outputs, "errors": errors}

    def make(self, files: str) -> dict[str, Any]:
        errors = {}
        for name, library in self.libraries.items():
            try:
                library.make(self.inputs, files)
            except Exception as error:
                errors[name] = repr(error)
        return {"errors": errors}

    def answer(self, request: dict[str, Any]) -> dict[str, Any]:
        if "make" in request:
            return self.make(request["make"])
        if "time" not in request:
            return self.choose(request)
        try:
            return {"us": self.chosen[request["time"]].microseconds(request["seconds"])}
        except Exception as error:
            return {"errors": {request["time"]: repr(error)}}


def serve(libraries: Mapping[str, Library], encode: Callable[[Inputs, Cell], None] | None = None) -> None:
    """Answers until the input ends. encode, if given, answers {"encode": CELL} by writing the cell's file."""
    server = Server(libraries, Inputs(sys.argv[1]))
    print(json.dumps({"versions": {name: library.version for name, library in libraries.items()}}), flush=True)
    for request in map(json.loads, sys.stdin):
        if encode and "encode" in request:
            encode(server.inputs, Cell(**request["encode"]))
            print("{}", flush=True)
        else:
            print(json.dumps(server.answer(request)), flush=True)
