"""All that decides a bundle's contents, and the file in which it is saved."""

import json
from dataclasses import MISSING, dataclass, fields
from pathlib import Path
from typing import get_type_hints

from hopcore.hdl.names import check_name
from hopcore.reference.config import CoreConfig
from hopcore.reference.cores import config_class
from hopcore.reference.errors import InputError

FORMAT = "hopcore configuration"
VERSION = 1
MAX_BYTES = 1 << 16

_SOURCE = "'hopcore generate' writes the configuration as MODULE.json"
_KEYS = {"name": str, "core": str, "options": dict, "bus": str | None}


@dataclass(frozen=True)
class Recipe:
    """A core, the name of its top module, and its bus; with None it has its native ports."""

    config: CoreConfig
    name: str
    bus: str | None = None

    def __post_init__(self) -> None:
        check_name(self.name)

    @property
    def options(self) -> dict[str, object]:
        """Defaults included, so that a saved core stays the same when a default changes."""
        return {option.name: getattr(self.config, option.name) for option in fields(self.config)}

    def arguments(self) -> list[str]:
        """The arguments of `hopcore generate` and `hopcore verify` for this core."""
        return [*self.config.arguments(self.bus), "--name", self.name]

    def dumps(self) -> str:
        head = {"format": FORMAT, "version": VERSION, "name": self.name, "bus": self.bus}
        return (
            json.dumps(head | {"core": self.config.core, "options": self.options}, indent=2) + "\n"
        )

    @classmethod
    def load(cls, path: Path) -> "Recipe":
        """Read a saved configuration, which may have been edited."""
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        try:
            if len(content) > MAX_BYTES:
                raise InputError(f"a {FORMAT} has at most {MAX_BYTES:,} bytes; {_SOURCE}")
            return cls._parse(json.loads(content, object_pairs_hook=_without_repeats))
        except (json.JSONDecodeError, UnicodeDecodeError, RecursionError) as error:
            raise InputError(f"{path}: not JSON ({error}); {_SOURCE}") from None
        except ValueError as error:
            raise InputError(f"{path}: {error}") from None

    @classmethod
    def _parse(cls, saved: object) -> "Recipe":
        if not isinstance(saved, dict) or saved.pop("format", None) != FORMAT:
            raise InputError(f"not a {FORMAT}; {_SOURCE}")
        if (version := saved.pop("version", None)) != VERSION:
            raise InputError(f"its version is {version!r}, and this hopcore reads {VERSION}")
        for key in sorted({*saved, *_KEYS}):
            if key not in _KEYS:
                raise InputError(f"{key!r} is not one of the keys {', '.join(_KEYS)}")
            if not isinstance(saved.get(key), _KEYS[key]):
                raise InputError(f"{key!r} is missing or of the wrong type")
        core = config_class(saved["core"])
        known = {option.name: option for option in fields(core)}
        for name, value in saved["options"].items():
            if name not in known:
                raise InputError(f"the {core.core} core has no {name!r}, but {', '.join(known)}")
            if not isinstance(value, get_type_hints(core)[name]):
                raise InputError(f"the option {name!r} cannot be {json.dumps(value)}")
        for name, option in known.items():
            if option.default is MISSING and name not in saved["options"]:
                raise InputError(f"the {core.core} core needs the option {name!r}")
        return cls(core(**saved["options"]), saved["name"], saved.get("bus"))


def _without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    found: dict[str, object] = {}
    for key, value in pairs:
        if key in found:
            raise InputError(f"{key!r} is given twice")
        found[key] = value
    return found
