"""Arguments that commands share, above all CORE and its options, from the configuration classes."""

import argparse
from collections.abc import Mapping, Sequence
from dataclasses import MISSING, Field, fields
from typing import Any

from hopcore.cli import Parser
from hopcore.reference.config import CoreConfig
from hopcore.reference.cores import CORES, config_class
from hopcore.reference.errors import InputError


def count(text: str) -> int:
    """A whole number, which may be written like 1e6."""
    value = float(text)
    if not value.is_integer():
        raise ValueError(text)
    return int(value)


def add_core_arguments(parser: argparse.ArgumentParser, required: bool = True) -> None:
    """Add CORE and the options of all cores. An option that is not given stays out of `args`."""
    nargs = None if required else "?"
    parser.add_argument("core", nargs=nargs, choices=CORES, metavar="CORE", help=", ".join(CORES))
    group = parser.add_argument_group("core options")
    for name, users in core_options().items():
        cores_by_help: dict[str, list[str]] = {}
        for core, choice in users.items():
            cores_by_help.setdefault(_help(choice), []).append(core)
        about = "; ".join(f"{', '.join(cores)}: {text}" for text, cores in cores_by_help.items())
        argument = {**choice.metadata, "help": about.replace("%", "%%")}
        if choice.default is False:
            argument = {"help": argument["help"], "action": "store_true"}
        group.add_argument(_flag(name), default=argparse.SUPPRESS, **argument)


def add_bus_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--bus",
        choices=("axi-lite", "wishbone"),
        help="put network or clique behind registers (default: the core's native ports)",
    )


def core_config(args: argparse.Namespace, defaults: Mapping[str, Any] | None = None) -> CoreConfig:
    """The configuration that a command line asks for. `defaults` replace the core's own."""
    options = core_options()
    given = {name: getattr(args, name) for name in options if name in args}
    own = {name: users[args.core] for name, users in options.items() if args.core in users}
    for name in given:
        if name not in own:
            flags = ", ".join(map(_flag, own))
            raise InputError(f"the {args.core} core has no {_flag(name)}; its options are {flags}")
    for name, choice in own.items():
        if choice.default is MISSING and name not in given:
            raise InputError(f"the {args.core} core needs {_flag(name)}")
    suggested = {name: value for name, value in (defaults or {}).items() if name in own}
    return config_class(args.core)(**suggested | given)


def parse_core(words: Sequence[str]) -> CoreConfig:
    """The inverse of `CoreConfig.arguments`."""
    parser = Parser(prog="hopcore generate")
    add_core_arguments(parser)
    return core_config(parser.parse_args(words))


def core_options() -> dict[str, dict[str, Field[Any]]]:
    """For each option, the field behind it in each core that has it."""
    options: dict[str, dict[str, Field[Any]]] = {}
    for core in CORES:
        for choice in fields(config_class(core)):
            if "help" in choice.metadata:
                options.setdefault(choice.name, {})[core] = choice
    return options


def _help(choice: Field[Any]) -> str:
    text: str = choice.metadata["help"]
    unspoken = any(choice.default is value for value in (MISSING, None, False))
    return text if unspoken else f"{text} (default: {choice.default})"


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")
