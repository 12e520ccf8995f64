"""What the configurations of all cores have in common.

Configuration modules import nothing heavy, because the command line reads them to print its help.
"""

from dataclasses import MISSING, dataclass, field, fields
from typing import Any, ClassVar


def option(help: str, default: Any = MISSING, **argument: Any) -> Any:
    """Declare a field that is also a command-line option; `argument` goes to argparse."""
    return field(default=default, metadata={"help": help, "type": int, **argument})


@dataclass(frozen=True, kw_only=True)
class CoreConfig:
    """The user's choices for one core. Subclasses validate themselves and derive every width."""

    core: ClassVar[str]

    def arguments(self, bus: str | None = None) -> list[str]:
        """The arguments that make this core with `hopcore generate` or `hopcore build`."""
        words = [self.core]
        for choice in fields(self):
            value = getattr(self, choice.name)
            if value != choice.default:
                flag = "--" + choice.name.replace("_", "-")
                words += [flag] if value is True else [flag, str(value)]
        return [*words, "--bus", bus] if bus else words
