"""The Hopfield scheduler, clock by clock. docs/crossbar.md gives the rule in words."""

from hopcore.reference.crossbar.config import LOTTERY_TAPS
from hopcore.reference.crossbar.state import (
    BLOCKED,
    DRAWN,
    FAVOURED,
    GUARD_COLUMN,
    GUARD_ROW,
    LOTTERY,
    NONE,
    RESCUE,
    ROUND,
    WATCHED,
    Core,
    Inputs,
)
from hopcore.reference.jit import inline, kernel


@kernel
def hopfield_clock(core: Core, inputs: Inputs, running: bool) -> None:
    """One clock. Each step reads registers that only the steps after it write."""
    control, match, holder, row_held = core.control, core.match, core.holder, core.row_held
    rows, columns = inputs.request.shape
    first = control[ROUND] == 0
    holder[:] = NONE
    for i in range(rows):
        if match[i] != NONE:
            holder[match[i]] = i
        if first:
            row_held[i] = inputs.hold[i] and match[i] != NONE
    for j in range(columns):
        i = holder[j]
        forced = first and control[RESCUE] == 1 and j == control[GUARD_COLUMN]
        core.vacant[j] = forced or i == NONE or not inputs.request[i, j]
        if first:
            core.column_held[j] = i != NONE and row_held[i]

    more = running and control[ROUND] < core.rounds - 1
    if running:
        _iterate(core, inputs)
    guarded = control[GUARD_ROW] if control[WATCHED] == core.patience - 1 else NONE
    if core.moves:
        _compare_columns(core, inputs, control[ROUND] if running else NONE, more, guarded)
    _compare_rows(core, inputs, more, guarded)
    if running:
        _draw(core)
        for i in range(rows):
            if not row_held[i]:
                match[i] = core.winner[i]
        if control[ROUND] == core.rounds - 1 - core.moves:
            control[BLOCKED] = _blocked(core, inputs)
        if not more:
            _guard(core, inputs)


@inline
def _iterate(core: Core, inputs: Inputs) -> None:
    """Columns offer, and each row takes one offer, else keeps its holder."""
    control, match, winner, request = core.control, core.match, core.winner, inputs.request
    beats_row, beats_column, weighty = core.beats_row, core.beats_column, core.weighty
    vacant, row_held, order, rank = core.vacant, core.row_held, core.offer_order, core.accept_rank
    rows, columns = request.shape
    first = control[ROUND] == 0
    rescue, guard_row = control[RESCUE] == 1, control[GUARD_ROW]
    # With moves, the first iteration tells rows apart by weight alone.
    blind = core.moves and first
    late, favoured = control[ROUND] > 1, control[FAVOURED]
    winner[:] = NONE
    for j in range(columns):
        preferred = other = NONE
        if vacant[j] or core.movable[j]:
            for k in range(rows):
                i = order[j, k]
                closed = (row_held[i] and not blind) or (rescue and (i == guard_row) != first)
                if request[i, j] and not closed:
                    free = match[i] == NONE and (favoured == NONE or i == favoured)
                    if (beats_row[i, j] if blind else free) and (late or beats_column[i, j]):
                        preferred = i
                        break
                    if other == NONE and beats_row[i, j] and weighty[i, j]:
                        other = i
        i = preferred if preferred != NONE else other if vacant[j] else NONE
        core.leaving[j] = vacant[j] or preferred != NONE or not inputs.ready[j]
        resting = rescue and (j == control[GUARD_COLUMN]) != first
        if i != NONE and inputs.ready[j] and not core.column_held[j] and not resting:
            winner[i] = j if winner[i] == NONE or rank[i, j] < rank[i, winner[i]] else winner[i]
    for i in range(rows):
        j, dropped = match[i], rescue and first and i == guard_row
        if winner[i] == NONE and j != NONE and not core.leaving[j] and not dropped:
            winner[i] = j


@inline
def _compare_rows(core: Core, inputs: Inputs, more: bool, guarded: int) -> None:
    """Between slots, compare the weights with the rows' limits. Then take the next limits."""
    weight, beats_row, limit = inputs.weight, core.beats_row, core.row_limit
    rows, columns = weight.shape
    rescuing = core.control[RESCUE] == 1 and core.control[ROUND] == 0
    for i in range(rows):
        waived = not more and i == guarded
        if not more or (core.coarse and rescuing):
            for j in range(columns):
                beats_row[i, j] = waived or core.coarse or weight[i, j] >= limit[i]
        limit[i], j = core.margin, core.match[i]
        if j != NONE:
            beats_row[i, j] = waived
            limit[i] += weight[i, j]


@inline
def _compare_columns(core: Core, inputs: Inputs, round_: int, more: bool, guarded: int) -> None:
    """Mark the queues that the next iteration prefers, and those that it lets displace a holder."""
    control, weight, beats_column = core.control, inputs.weight, core.beats_column
    limit, vacant, choosy, weighty = core.column_limit, core.vacant, core.choosy, core.weighty
    rows, columns = weight.shape
    least, heavy, drawn = min(core.bits, 1), (1 << core.bits) // 2, control[DRAWN]
    sharing, enough, strong = False, least, min(core.bits, 2)
    if core.coarse and round_ == 0 and 0 <= drawn < rows:
        sharing = core.match[drawn] == NONE and control[LOTTERY] >> LOTTERY_TAPS[-1] == 1
        if choosy[drawn]:
            enough = strong = heavy
    control[FAVOURED] = drawn if sharing else NONE

    for i in range(rows):
        bar = heavy if choosy[i] else enough
        displacing = bar if core.coarse and (choosy[i] or round_ == core.rounds - 2) else 0
        for j in range(columns):
            weighty[i, j] = weight[i, j] >= displacing
        if not more:
            for j in range(columns):
                beats_column[i, j] = weight[i, j] >= bar
        elif round_ == 0:
            for j in range(columns):
                beats_column[i, j] = vacant[j] or weight[i, j] >= (bar if core.coarse else limit[j])
        if core.coarse and not 0 <= round_ < core.rounds - 2:
            j = core.match[i]
            choosy[i] = j != NONE and weight[i, j] >= heavy and i not in (drawn, guarded)

    for j in range(columns):
        held = 0 if core.holder[j] == NONE else int(weight[core.holder[j], j])
        willing = sharing or not core.coarse or held < strong
        core.movable[j] = round_ == 0 and willing and not vacant[j]
        limit[j] = held + core.margin


@inline
def _draw(core: Core) -> None:
    """Draw a row, or with some sizes none, and step the shift register."""
    control, (low, high) = core.control, LOTTERY_TAPS
    lottery = control[LOTTERY]
    control[DRAWN] = lottery % core.lots
    control[LOTTERY] = (lottery << 1 | (lottery >> low ^ lottery >> high) & 1) % (2 << high)


@inline
def _blocked(core: Core, inputs: Inputs) -> bool:
    """A rescue waits for a packet in its way to end, but never for a stalled output."""
    row, column, held = core.control[GUARD_ROW], core.control[GUARD_COLUMN], core.column_held
    blocked = core.control[RESCUE] == 1 and (core.row_held[row] or held[column])
    for j in range(len(held)):
        blocked = blocked and (inputs.ready[j] or not (held[j] or j == column))
    return bool(blocked)


@inline
def _guard(core: Core, inputs: Inputs) -> None:
    """Watch a row, then give each column a slot in which to rescue a request that has stood."""
    control, starving = core.control, core.starving
    row, column, columns = control[GUARD_ROW], control[GUARD_COLUMN], len(starving)
    rescue = column + 1 < columns and starving[column + 1]

    for j in range(columns):
        starving[j] &= inputs.request[row, j]
    if control[BLOCKED]:
        return
    if control[WATCHED] < core.patience - 1:
        control[WATCHED] += 1
    elif column + 1 < columns:
        control[GUARD_COLUMN], control[RESCUE] = column + 1, rescue
    else:
        control[GUARD_ROW], control[GUARD_COLUMN] = (row + 1) % len(core.match), NONE
        control[WATCHED] = control[RESCUE] = 0
        starving[:] = True
