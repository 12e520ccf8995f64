"""The configuration of the `crossbar` core, and the widths and timing that follow from it."""

from dataclasses import dataclass

from hopcore.reference.config import CoreConfig, option
from hopcore.reference.errors import InputError, require_range

MAX_PORTS = 128
MAX_ITERATIONS = 64
SCHEDULERS = ("hopfield", "islip")
BASELINES = ("mwm", "ilqf", "pim", "wavefront")
PATTERNS = ("uniform", "quasi-diagonal", "log-diagonal", "diagonal", "hotspot", "random")

WEIGHT_STEPS = (
    (),
    (4,),
    (2, 16, 128),
    (2, 4, 16, 64, 256, 1024, 4096),
    tuple(2 << step for step in range(15)),
)
"""For each number of weight bits, the queue lengths at which the weight goes up by one."""

LOTTERY_TAPS = (13, 14)
"""The shift register that draws a row's turn takes the XOR of these bits. Its period is 32,767."""


@dataclass(frozen=True, kw_only=True)
class CrossbarConfig(CoreConfig):
    """A switch scheduler. The fields are what the user gave; the properties fill in the rest."""

    core = "crossbar"

    ports: int | None = option("inputs and outputs of a square switch", None, metavar="N")
    inputs: int | None = option("inputs, with --outputs", None, metavar="M")
    outputs: int | None = option("outputs, with --inputs", None, metavar="N")
    scheduler: str = option("the rule", "hopfield", type=str, choices=SCHEDULERS)
    iterations: int | None = option(
        "iterations in a slot (default: from the number of ports)", None, metavar="K"
    )
    weight_bits: int = option("bits of a queue's weight; 0 for plain requests", 3, metavar="B")
    margin: int | None = option(
        "weight by which a queue must outdo another to displace it (default: from the "
        "reconfiguration time)",
        None,
    )
    reconfiguration: int = option("slots that a port loses when it is switched", 0, metavar="R")
    patience: int | None = option(
        "slots for which the starvation guard watches each input (default: from the ports "
        "and the iterations)",
        None,
    )

    def __post_init__(self) -> None:
        sides = {"inputs": self.inputs, "outputs": self.outputs}
        if self.ports is not None and set(sides.values()) == {None}:
            require_range("ports", self.ports, 1, MAX_PORTS)
        elif self.ports is None and self.inputs is not None and self.outputs is not None:
            require_range("inputs", self.inputs, 1, MAX_PORTS)
            require_range("outputs", self.outputs, 1, MAX_PORTS)
        else:
            raise InputError("give either --ports, or both --inputs and --outputs")
        if self.scheduler not in SCHEDULERS:
            raise InputError(f"a core's scheduler is hopfield or islip, not {self.scheduler!r}")
        if self.iterations is not None:
            require_range("iterations", self.iterations, 1, MAX_ITERATIONS)
        require_range("weight-bits", self.weight_bits, 0, len(WEIGHT_STEPS) - 1)
        if self.margin is not None:
            require_range("margin", self.margin, 0, 1 << self.weight_bits)
        if self.patience is not None:
            require_range("patience", self.patience, 2, 1 << 16)
        require_range("reconfiguration", self.reconfiguration, 0, 1 << 16)

    @property
    def rows(self) -> int:
        """The number of inputs."""
        return self.inputs or self.ports or 0

    @property
    def columns(self) -> int:
        """The number of outputs."""
        return self.outputs or self.ports or 0

    @property
    def rounds(self) -> int:
        """The number of iterations in a slot."""
        usual = max(1, (max(self.rows, self.columns) - 1).bit_length())
        return self.iterations or (usual if self.scheduler == "islip" else max(4, usual))

    @property
    def weight_width(self) -> int:
        """Bits of each crosspoint's weight. iSLIP reads none."""
        return self.weight_bits if self.scheduler == "hopfield" else 0

    @property
    def cycles_per_slot(self) -> int:
        """Clocks from `start` to `done`, which can also be the next `start`."""
        return self.rounds

    @property
    def hysteresis(self) -> int:
        """Weight by which a neuron must outdo a holder to displace it."""
        if self.margin is not None:
            return self.margin
        return min(2 if self.reconfiguration else 0, 1 << self.weight_bits)

    @property
    def moves(self) -> bool:
        """Whether a matched column may give up its row, which takes later rounds to make good."""
        return self.rounds >= 4

    @property
    def coarse(self) -> bool:
        """Whether weights are compared with fixed steps, and not with the holder's.

        That opens more augmenting paths, and takes fewer LUTs. Moves win the lost weight back.
        """
        return self.moves and not self.hysteresis

    @property
    def offer_order(self) -> list[list[int]]:
        """For each column, the rows in the order in which it searches them.

        Each column has an order of its own, so that fewer offers collide. Blocks of four rows stay
        together, which keeps most of the circuit's wires within a tile of 4 by 4 crosspoints.
        """
        blocks = -(-self.rows // 4)
        return [
            sorted(range(self.rows), key=lambda i: ((i // 4 - j // 4) % blocks, (i - j) % 4))
            for j in range(self.columns)
        ]

    @property
    def accept_order(self) -> list[list[int]]:
        """For each row, its columns. First are those that reach it last, and so have no other."""
        orders = self.offer_order
        return [
            sorted(range(self.columns), key=lambda j: -orders[j].index(i)) for i in range(self.rows)
        ]

    @property
    def watch(self) -> int:
        """The guard's patience. Rescues cost more with few rounds, and with many columns."""
        return self.patience or max(128, 8 * self.columns, 2048 >> self.rounds)

    def longest_wait(self, hold: int = 0) -> int:
        """The Hopfield scheduler grants a standing request within this many slots.

        `hold` is the most slots in a row for which any input holds a grant.
        """
        return (self.rows + 1) * (self.watch + self.columns * (hold + 1))
