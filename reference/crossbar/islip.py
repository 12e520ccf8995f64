"""iSLIP, clock by clock: N. McKeown, "The iSLIP scheduling algorithm for input-queued switches"."""

from hopcore.reference.crossbar.state import NONE, ROUND, Core, Inputs
from hopcore.reference.jit import kernel


@kernel
def islip_clock(core: Core, inputs: Inputs) -> None:
    """One iteration: free outputs offer, and free inputs accept."""
    match, winner, holder = core.match, core.winner, core.holder
    row_first, column_first, request = core.row_first, core.column_first, inputs.request
    rows, columns = request.shape
    first = core.control[ROUND] == 0

    winner[:] = holder[:] = NONE
    for i in range(rows):
        if first and not inputs.hold[i]:
            match[i] = NONE
        if match[i] != NONE:
            holder[match[i]] = i

    for j in range(columns):
        if inputs.ready[j] and holder[j] == NONE:
            for k in range(column_first[j], column_first[j] + rows):
                i = k if k < rows else k - rows
                if request[i, j] and match[i] == NONE:
                    # Columns come in rising order, so only one that wraps round can be beaten.
                    if winner[i] == NONE or winner[i] < row_first[i] <= j:
                        winner[i] = j
                    break

    for i in range(rows):
        if winner[i] != NONE:
            match[i] = j = winner[i]
            if first:
                row_first[i], column_first[j] = (j + 1) % columns, (i + 1) % rows
