"""From a command line with lists and ranges to the points of a sweep.

The swept command's own parser reads each point, so a sweep knows none of its options.
"""

import argparse
import hashlib
import itertools
import json
import math
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import Any

from hopcore.cli import Parser
from hopcore.reference.errors import InputError

MAX_POINTS = 100_000
# The commands that can be swept, and the results that are plotted unless the user says otherwise.
METRICS = {
    "solve": ("value", "cycles"),
    "traffic": ("throughput", "mean_delay"),
    "build": ("fmax_mhz", "luts"),
}
# What the sweep decides for each point: a folder of its own, and one thread.
_RESERVED = {"build": ["--output", "."], "solve": ["--workers", "1"]}
_NUMBER = r"-?[0-9]{1,20}(?:\.[0-9]{1,9})?"
_RANGE = re.compile(rf"({_NUMBER})\.\.({_NUMBER})(?::(x?)({_NUMBER}))?")


@dataclass(frozen=True)
class Point:
    """`options` are the command's parsed arguments. `settings` is all that decides its result."""

    command: str
    options: dict[str, Any]
    settings: dict[str, Any]

    @cached_property
    def key(self) -> str:
        return key(self.command, self.settings)

    @property
    def inputs(self) -> dict[str, Path]:
        """The files that the command reads, by option."""
        return _inputs(self.options)


@dataclass(frozen=True)
class Plan:
    """`axes` are the options that vary. `files` is the input as it was when the sweep began."""

    command: str
    points: list[Point]
    axes: list[str]
    files: dict[Path, bytes]


def key(command: str, settings: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps([command, settings], sort_keys=True).encode()).hexdigest()[:16]


def plan(command: str, words: Sequence[str]) -> Plan:
    """Every combination of the alternatives in `words`, with the last varying fastest."""
    parser = Parser(prog=f"hopcore {command}")
    import_module(f"hopcore.cli.{command}").configure(parser)

    def parse(choice: Sequence[str]) -> dict[str, Any]:
        namespace: argparse.Namespace = parser.parse_args([*choice, *_RESERVED.get(command, [])])
        return vars(namespace)

    slots = list(_slots(words))
    if (total := math.prod(map(len, slots))) > MAX_POINTS:
        raise InputError(f"the sweep has {total:,} points; the limit is {MAX_POINTS:,}")
    grid = [parse(choice) for choice in itertools.product(*slots)]
    paths = dict.fromkeys(path for options in grid for path in _inputs(options).values())
    files = {path: path.read_bytes() for path in paths}
    # By name and content, so that a sweep resumes from another folder but not on an edited file.
    identity = {
        path: f"{path.name} (SHA-256 {hashlib.sha256(data).hexdigest()[:16]})"
        for path, data in files.items()
    }
    points: dict[str, Point] = {}
    for options in grid:
        settings = {name: value for name, value in options.items() if name != "output"}
        settings |= {name: identity[path] for name, path in _inputs(options).items()}
        point = Point(command, options, json.loads(json.dumps(settings, default=str)))
        points.setdefault(point.key, point)
    # An axis is named by what changes when its slot alone does.
    strides = [math.prod(map(len, slots[k + 1 :])) for k in range(len(slots))]
    varied = [
        grid[n * step] for slot, step in zip(slots, strides, strict=True) for n in range(len(slot))
    ]
    axes = [name for options in varied for name in options if options[name] != grid[0].get(name)]
    return Plan(command, list(points.values()), list(dict.fromkeys(axes)), files)


def _inputs(options: dict[str, Any]) -> dict[str, Path]:
    return {k: value for k, value in options.items() if isinstance(value, Path) and k != "output"}


def _slots(words: Sequence[str]) -> Iterator[list[str]]:
    """The alternatives for each word. Files in a row, as a wildcard gives them, are one slot."""
    for files, group in itertools.groupby(enumerate(words), lambda item: _is_file(*item)):
        run = [word for _, word in group]
        if files:
            yield run
            continue
        for word in run:
            flag, equals, value = word.partition("=")
            if equals and flag.startswith("--"):
                yield [f"{flag}={choice}" for choice in alternatives(value)]
            else:
                yield alternatives(word)


def _is_file(position: int, word: str) -> bool:
    # The first word is a problem or a core, even beside a file of that name.
    return position > 0 and os.path.isfile(word)  # noqa: PTH113 (Path raises on a long list)


def alternatives(word: str) -> list[str]:
    """Expand `a,b,c`, where each item may be a range: `0..9`, `0.5..1:0.1` or `8..64:x2`."""
    items = [item.strip() for item in word.split(",")]
    if len(items) > 1 and any(re.fullmatch("|0[0-9]+", item) for item in items):
        raise InputError(f"cannot read the list {word!r}; write values like 1000,2000, no spaces")
    values = (value for item in items for value in _range(item))
    expanded = list(itertools.islice(values, MAX_POINTS + 1))
    if len(expanded) > MAX_POINTS:
        raise InputError(f"{word!r} has more values than the limit of {MAX_POINTS:,} points")
    return expanded


def _range(item: str) -> Iterator[str]:
    if not (match := _RANGE.fullmatch(item)):
        yield item
        return
    # Decimal, so that steps of 0.1 land on the end.
    value, last, step = Decimal(match[1]), Decimal(match[2]), Decimal(match[4] or 1)
    times = bool(match[3])
    if value > last or (step <= 1 or value <= 0 if times else step <= 0):
        raise InputError(f"the range {item!r} must rise, like 0..9, 0.5..1:0.1 or 8..64:x2")
    if not match[4] and (value % 1 or last % 1):
        raise InputError(f"the range {item!r} needs a step, like {item}:0.1")
    while value <= last:
        yield f"{value.normalize():f}"
        value = value * step if times else value + step
