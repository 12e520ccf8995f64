"""The record of a sweep's finished points: one JSON object a line, appended as each comes in."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from hopcore.reference.errors import InputError
from hopcore.sweep.execute import Outcome
from hopcore.sweep.plan import Plan, Point, key

VERSION = 1
JOURNAL, TABLE, PLOT, BUILDS = "points.jsonl", "results.csv", "plot.png", "builds"
_ELSEWHERE = "choose another folder with -o"


class Journal:
    """`outcomes` holds what is known of each point, by key. Only finished ones are stored."""

    def __init__(self, folder: Path, plan: Plan) -> None:
        self.folder = folder
        self.outcomes: dict[str, Outcome] = {}
        self._path = folder / JOURNAL
        self._release = version("hopcore")
        if not self._path.exists():
            for name in (TABLE, PLOT, BUILDS):
                if (folder / name).exists():
                    raise InputError(f"{folder / name} is not from a sweep; {_ELSEWHERE}")
            return
        data = self._path.read_bytes()
        *lines, last = data.split(b"\n")
        torn = _is_torn(last)
        points = {point.key: point for point in plan.points}
        for number, line in enumerate(lines if torn else [*lines, last], 1):
            try:
                if line.strip():
                    self._load(json.loads(line), plan, points)
            except InputError:
                raise
            except (ValueError, KeyError, TypeError, AttributeError):
                fault = f"line {number} is damaged" if lines else "it is not from a sweep"
                raise InputError(f"{self._path}: {fault}; delete it, or {_ELSEWHERE}") from None
        if torn:
            os.truncate(self._path, len(data) - len(last))
        elif last:  # An editor may leave the last line without its end.
            with self._path.open("ab") as journal:
                journal.write(b"\n")

    def _load(self, record: dict[str, Any], plan: Plan, points: dict[str, Point]) -> None:
        if (found := record["version"]) != VERSION:
            raise InputError(
                f"{self._path} has format version {found!r}, not {VERSION}; {_ELSEWHERE}"
            )
        stored = key(record["command"], record["settings"])
        if record["hopcore"] != self._release:
            difference = f"it was run by hopcore {record['hopcore']}, not {self._release}"
        elif record["command"] != plan.command:
            difference = f"it ran {record['command']}, not {plan.command}"
        elif stored not in points:
            difference = _difference(record["settings"], plan)
        else:
            data = _moved(record["data"], self.files(points[stored]))
            self.outcomes[stored] = Outcome(record["status"], record["message"], data)
            return
        raise InputError(f"{self.folder} holds a different sweep: {difference}; {_ELSEWHERE}")

    def files(self, point: Point) -> Path:
        """The folder for what a point writes."""
        return self.folder / BUILDS / point.key

    def add(self, point: Point, outcome: Outcome) -> None:
        with self._path.open("ab") as journal:
            # The files come first, so that a recorded point is never without them.
            for name, content in outcome.files.items():
                self.files(point).mkdir(parents=True, exist_ok=True)
                (self.files(point) / Path(name).name).write_bytes(content)
            data = outcome.data | ({"folder": str(self.files(point))} if outcome.files else {})
            if outcome.finished:
                record = {
                    "version": VERSION,
                    "hopcore": self._release,
                    "command": point.command,
                    "settings": point.settings,
                    "status": outcome.status,
                    "message": outcome.message,
                    "data": data,
                }
                journal.write(json.dumps(record).encode() + b"\n")
                journal.flush()
                os.fsync(journal.fileno())
        self.outcomes[point.key] = Outcome(outcome.status, outcome.message, data)


def _is_torn(line: bytes) -> bool:
    """Whether a kill or a power cut left only the start of a record. That point runs again."""
    try:
        json.loads(line)
    except ValueError:
        return b'{"version"'.startswith(line.rstrip(b"\0")[:10])
    return False


def _moved(data: dict[str, Any], folder: Path) -> dict[str, Any]:
    """`data` with its paths in `folder`: a sweep may be moved, or resumed from elsewhere."""
    if (before := data.get("folder")) is None:
        return data
    return data | {
        name: str(folder) + value.removeprefix(before)
        for name, value in data.items()
        if isinstance(value, str) and value.startswith(before)
    }


def _difference(settings: dict[str, Any], plan: Plan) -> str:
    for name in settings | plan.points[0].settings:
        if all(point.settings.get(name) != settings.get(name) for point in plan.points):
            value = "the default" if settings.get(name) is None else settings[name]
            return f"it has points with {name.replace('_', '-')} = {value}, and this one has none"
    return "it has points that this one lacks"


@contextmanager
def open_journal(folder: Path, plan: Plan) -> Iterator[Journal]:
    """The journal in `folder`, if each of its points is one of `plan`'s; so a sweep may grow."""
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder / ".sweep.lock").acquire(timeout=0)
    except Timeout:
        raise InputError(f"another sweep is running in {folder}; {_ELSEWHERE}") from None
    with lock:
        yield Journal(folder, plan)
