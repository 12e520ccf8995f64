"""The round-robin arbiter of the baselines."""

from amaranth.hdl import Cat, Module, Signal, Value


def arbiter(m: Module, first: Value, requests: Value) -> Value:
    """One-hot: the first request at or after the one-hot `first`, wrapping round.

    The search is the borrow of one subtraction, so it runs on the FPGA's carry chain: the borrow
    stops at the winner, and clears only that bit.
    """
    size = len(requests)
    rest = Signal(2 * size)
    m.d.comb += rest.eq(Cat(requests, requests) - first)
    return requests & ~(rest[:size] & rest[size:])
