"""The configuration of the `switch` core, and the sizes that follow from it."""

from dataclasses import dataclass

from hopcore.reference.config import option
from hopcore.reference.crossbar.config import CrossbarConfig
from hopcore.reference.errors import InputError, require_range

MAX_DATA_WIDTH = 1024
MAX_DEPTH = 1 << 16
MAX_QUEUE_WORDS = 1 << 22
MAX_QUEUE_BITS = 1 << 29


@dataclass(frozen=True, kw_only=True)
class SwitchConfig(CrossbarConfig):
    """An AXI-Stream packet switch with virtual output queues, around a scheduler."""

    core = "switch"

    data_width: int = option("bits of tdata, a multiple of 8", 64, metavar="W")
    depth: int = option(
        "beats that each input can queue for each output, rounded up to a power of two from 16",
        256,
        metavar="D",
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        require_range("data-width", self.data_width, 8, MAX_DATA_WIDTH)
        if self.data_width % 8:
            raise InputError(
                f"data-width must be whole bytes, a multiple of 8, not {self.data_width}"
            )
        require_range("depth", self.depth, 1, MAX_DEPTH)
        words = self.rows * self.columns * self.capacity
        limit = min(MAX_QUEUE_WORDS, MAX_QUEUE_BITS // self.data_width)
        if words > limit:
            raise InputError(
                f"the queues would hold {words:,} beats in all, and the limit at this data-width "
                f"is {limit:,}; choose a smaller depth or fewer ports"
            )

    @property
    def capacity(self) -> int:
        """Beats in one queue."""
        return max(16, 1 << (int(self.depth) - 1).bit_length())

    @property
    def buffer(self) -> int:
        """Beats in an output's buffer."""
        return max(64, self.capacity)

    @property
    def cycles_per_slot(self) -> int:
        """An iteration takes two clocks here, and so does the pause between two slots."""
        return 2 * (self.rounds + 1)

    @property
    def hysteresis(self) -> int:
        """A change of connection waits for two packets to end, so hysteresis is on by default."""
        if self.margin is None and self.weight_width:
            return max(1, super().hysteresis)
        return super().hysteresis

    @property
    def quantum(self) -> int:
        """Clocks of use for which a new grant is held. Without weights nothing else keeps it."""
        return 1 if self.weight_width else 31

    @property
    def pointer_width(self) -> int:
        """One bit more than a queue's addresses, to tell a full queue from an empty one."""
        return self.capacity.bit_length()

    @property
    def keep_width(self) -> int:
        return self.data_width // 8

    @property
    def dest_width(self) -> int:
        return max(1, (self.columns - 1).bit_length())

    @property
    def id_width(self) -> int:
        return max(1, (self.rows - 1).bit_length())

    @property
    def input_names(self) -> list[str]:
        return [f"s{index:02}_axis" for index in range(self.rows)]

    @property
    def output_names(self) -> list[str]:
        return [f"m{index:02}_axis" for index in range(self.columns)]
