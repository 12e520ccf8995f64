"""The `hopcore` command.

Each command is a module of this package with `configure(parser)` and `run(args) -> Report`.
Only the chosen command's module is imported, and it imports heavy libraries inside `run`.
"""

import argparse
import gc
import json
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from hopcore.cli.report import Report
from hopcore.reference.errors import CheckError, InputError

COMMANDS = {
    "demo": "solve, schedule, generate, verify and build, with no files",
    "generate": "write a core's Verilog and its IP bundle",
    "verify": "compare a core's Verilog with the model on every cycle",
    "build": "place and route a core, or make a bitstream for a board",
    "program": "load a bitstream into a board",
    "board": "start a virtual board",
    "solve": "solve a problem in a file",
    "compare": "solve on the model and on hardware, side by side",
    "traffic": "simulate a switch scheduler under traffic",
    "bench": "reproduce the published figures",
    "sweep": "explore sizes, settings, seeds and devices",
}


class Parser(argparse.ArgumentParser):
    """Reports a bad command line as any other bad input: in one line."""

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see '{self.prog} --help')")


class _Version(argparse.Action):
    """argparse's own action needs the release beforehand, and finding it would slow all help."""

    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> NoReturn:
        from importlib.metadata import version

        print(f"hopcore {version('hopcore')}")
        parser.exit()


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    parser = Parser(prog="hopcore", description="Fixed-point Hopfield cores for FPGAs.")
    parser.add_argument("--version", action=_Version, nargs=0, help="show the release and exit")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, about in COMMANDS.items():
        command = commands.add_parser(name, help=about, description=about)
        if words[:1] == [name]:
            module = import_module(f"{__name__}.{name}")
            command.add_argument("--json", action="store_true", help="print one JSON object")
            command.set_defaults(run=module.run)
            module.configure(command)
    try:
        args = parser.parse_args(words)
        report: Report = args.run(args)
    except (InputError, OSError, CheckError, MemoryError) as error:
        print(f"hopcore: {_reason(error)}", file=sys.stderr)
        return 2 if isinstance(error, InputError | OSError) else 1
    except KeyboardInterrupt:
        return 130
    print(json.dumps(report.data) if args.json else report.text)
    return report.status


def _reason(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "out of memory; try a smaller problem or core, or fewer workers"
    if isinstance(error, OSError) and error.filename is not None:
        # Files are overwritten or refused by name, so only making a folder finds one in its way.
        in_the_way = isinstance(error, FileExistsError)
        return f"{error.filename}: {'Not a directory' if in_the_way else error.strerror}"
    return str(error)


def script() -> NoReturn:
    """`main`, as a process of its own.

    Importing Numba and elaborating a core make millions of objects that live to the end. Scanning
    them for cycles, as they come and once more at exit, took a quarter of a short command.
    """
    gc.set_threshold(200_000)
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        status = main()
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader has had enough, as `head` does. Python would try the pipe again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = 141
    gc.freeze()
    sys.exit(status)
