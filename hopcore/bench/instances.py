"""The published instances in a `--data` folder, and the peers' times on them."""

import argparse
import csv
import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import hopcore
from hopcore import formats
from hopcore.cli.solve import PROBLEMS
from hopcore.problems.answer import Answer
from hopcore.reference.errors import InputError

Row = TypeVar("Row")


@dataclass(frozen=True)
class Instance:
    """A row of `best_known.csv`. `file` may end in `#K`, for the K-th problem of a file."""

    folder: Path
    file: str
    family: str
    maximize: bool
    index: int
    best: int

    @property
    def name(self) -> str:
        return Path(self.file).name.removesuffix(".clq").removesuffix(".sparse")

    def read(self) -> Any:
        path = self.folder / self.file.partition("#")[0]
        if self.index:
            return formats.read_qubo(path, index=self.index)
        return PROBLEMS[self.family].read(path)

    def solver(self) -> Callable[..., Answer]:
        """The problem's function of the Python API, with the problem already given."""
        function = getattr(hopcore, PROBLEMS[self.family].function)
        sense = {"maximize": True} if self.maximize else {}
        return partial(function, self.read(), progress=False, **sense)


def instances(folder: Path | None) -> list[Instance]:
    """Those that `best_known.csv` lists, in its columns `family`, `file` and `best_known`."""
    if folder is None:
        return []

    def parse(row: dict[str, str]) -> Instance:
        family, _, sense = row["family"].partition("_")
        if family not in PROBLEMS:
            raise KeyError(family)
        index = int(row["file"].partition("#")[2] or 0)
        return Instance(folder, row["file"], family, sense == "max", index, int(row["best_known"]))

    return _rows(folder / "best_known.csv", parse, "a known family, a file and a best_known")


def peer_seconds(args: argparse.Namespace) -> dict[str, float]:
    """The fastest peer's time for each file, from the columns `file` and `ms`."""
    path = args.peers or (args.data and args.data / "peers.csv")
    if not args.peers and not (path and path.exists()):
        return {}

    def parse(row: dict[str, str]) -> tuple[float, str]:
        if not 0 < (ms := float(row["ms"])) < math.inf:
            raise ValueError(ms)
        return ms / 1e3, row["file"]

    times = _rows(path, parse, "a file and its ms, above 0")
    return {file: seconds for seconds, file in sorted(times, reverse=True)}


def _rows(path: Path, parse: Callable[[dict[str, str]], Row], expected: str) -> list[Row]:
    with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        reader = csv.DictReader(file)
        try:
            return [parse(row) for row in reader]
        except (csv.Error, KeyError, ValueError, TypeError, AttributeError):
            raise InputError(f"{path}, line {reader.line_num}: expected {expected}") from None
