"""`hopcore generate`: write a core's Verilog and its IP bundle."""

import argparse
from pathlib import Path

from hopcore.cli.options import add_bus_argument, add_core_arguments, core_config, core_options
from hopcore.cli.report import Report
from hopcore.reference.errors import InputError

_CONTENTS = {
    ".v": "Verilog-2005",
    ".veo": "instantiation template",
    ".core": "FuseSoC core",
    ".md": "datasheet",
    ".h": "C header",
    ".rdl": "SystemRDL",
    ".json": "configuration, for --config",
}


def configure(parser: argparse.ArgumentParser) -> None:
    add_core_arguments(parser, required=False)
    parser.add_argument("--name", metavar="MODULE", help="top module (default: hopcore_CORE)")
    add_bus_argument(parser)
    parser.add_argument(
        "--config", type=Path, metavar="FILE", help="a bundle's MODULE.json, in place of CORE"
    )
    parser.add_argument("--force", action="store_true", help="replace edited and unknown files")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="DIR", help="folder")


def run(args: argparse.Namespace) -> Report:
    from hopcore.hdl.bundle.recipe import Recipe

    if args.config:
        if any(vars(args).get(key) is not None for key in ("core", "name", "bus", *core_options())):
            raise InputError(
                "--config holds the core, its options, name and bus; give none of them"
            )
        recipe = Recipe.load(args.config)
    elif args.core:
        name = f"hopcore_{args.core}" if args.name is None else args.name
        recipe = Recipe(core_config(args), name, args.bus)
    else:
        raise InputError("give a CORE or --config FILE (see 'hopcore generate --help')")

    from hopcore.hdl.bundle.folder import write_bundle

    paths = write_bundle(recipe, args.output, force=args.force)
    width = max(len(str(path)) for path in paths)
    text = "\n".join(f"{path!s:{width}}  {_CONTENTS[path.suffix]}" for path in paths)
    files = list(map(str, paths))
    data = {"name": recipe.name, "core": recipe.config.arguments(), "bus": recipe.bus}
    return Report(text, data | {"verilog": files[0], "files": files})
