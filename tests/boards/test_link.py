"""The unmodified driver against the board top in Verilator, over a line that misbehaves."""

from collections import Counter
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest

from hopcore.boards import link, protocol
from hopcore.boards.driver import Board
from hopcore.reference.errors import CheckError, InputError
from hopcore.reference.solver.model import Model
from hopcore.reference.solver.samples import random_job


class HostDied(BaseException):
    pass


def flip(rng, rest):
    return bytes([rest[0] ^ 1 << rng.integers(8)]) + rest[1:]


def garble(rng, rest):
    count = min(len(rest), rng.integers(1, 20))
    return rng.bytes(count) + rest[count:]


DAMAGE = {
    "flip": flip,
    "garble": garble,
    "drop": lambda rng, rest: rest[1:],
    "burst": lambda rng, rest: rest[rng.integers(2, 200) :],
    "insert": lambda rng, rest: rng.bytes(rng.integers(1, 300)) + rest,
    "delimit": lambda rng, rest: b"\0" + rest,
    "repeat": lambda rng, rest: rest + rest,
}
FAULTS = [(way, kind) for way in ("write", "read") for kind in (*DAMAGE, "cut", "death")]
FAULTS.append(("write", "glitch"))


class Line:
    """Passes bytes until byte `at` in one direction, where a fault of some kind strikes."""

    name, timeout, baudrate = "the line", 0, 0

    def __init__(self, board, rng=None):
        self.board, self.rng = board, rng
        self.arm()

    def arm(self, way=None, kind=None, at=0):
        self.way, self.kind, self.at = way, kind, at
        self.passed, self.struck = Counter(), False

    def write(self, data):
        self._carry("write", data, self.board.write)

    def read(self, size):
        parts = []
        while not any(parts) and (data := self.board.read(size)):
            self._carry("read", data, parts.append)
        return b"".join(parts)

    def close(self):
        pass

    def _carry(self, way, data, deliver):
        good = self.at - self.passed[way]
        self.passed[way] += len(data)
        if way != self.way or good >= len(data) or (self.struck and self.kind != "cut"):
            return deliver(data)
        self.struck = True
        head, rest = data[: max(good, 0)], data[max(good, 0) :]
        if self.kind in DAMAGE:
            return deliver(head + DAMAGE[self.kind](self.rng, rest))
        deliver(head)
        if self.kind == "death":
            raise HostDied
        if self.kind == "glitch":
            self.board.pins["rx"] = 0
            self.board.pins.tick(int(self.rng.integers(1, 60)))
            deliver(rest)


def test_a_thousand_faults_give_the_right_answer_or_an_error(power_up, network):
    rng, model = np.random.default_rng(5), Model(network)
    line = Line(power_up(network), rng)
    board, outcomes = Board(line), Counter()

    def fresh_job():
        return random_job(network, rng, 8, budget=200, start=rng.integers(2, size=8))

    for number in range(1000):
        line.arm()
        job = fresh_job()
        before = board.run(job)
        assert before == model.run(job), f"the job after fault {number - 1}"

        way, kind = FAULTS[number % len(FAULTS)]
        line.arm(way, kind, at=int(rng.integers(line.passed[way] - 12)))
        job = fresh_job()
        try:
            assert board.run(job) == model.run(job), (number, way, kind)
            outcomes[kind, "right"] += 1
        except (CheckError, HostDied):
            outcomes[kind, "error"] += 1
        assert line.struck
        if kind in ("cut", "death"):
            line.arm()
            if rng.random() < 0.5:
                board = Board(line)
            # Whatever arrived, the core has run the whole job or none of it.
            assert board.wait() in (before, model.run(job)), (number, way, kind)
    assert {kind for kind, outcome in outcomes if outcome == "error"} == {"cut", "death"}


@pytest.mark.parametrize("host_speed", [0.98, 0.99, 1, 1.01, 1.02])
def test_back_to_back_bytes_survive_a_host_clock_that_is_off(power_up, clique, host_speed):
    port = power_up(clique)
    port.clocks_per_bit /= host_speed
    job = random_job(clique, np.random.default_rng(1), 70, budget=300)
    board = Board(port)
    assert board.run(job) == Model(clique).run(job)
    assert board.link.retries == 0


def test_retries_are_bounded(power_up, network):
    line = Line(power_up(network))
    board = Board(line)
    line.arm("write", "cut")
    with pytest.raises(CheckError, match=f"failed {link.ATTEMPTS} times"):
        board.read("status")
    assert line.passed["write"] == link.ATTEMPTS * (1 + len(protocol.POLL.encode(1)))


@pytest.mark.parametrize("at", [None, 40, 1500, 3000])
def test_many_windows_of_frames_arrive_once_each_and_in_order(power_up, network, at):
    line = Line(power_up(network), np.random.default_rng(0))
    board = Board(line)
    line.arm(at and "write", "burst", at or 0)
    job = random_job(network, np.random.default_rng(2), 8, budget=200)
    seed = board.registers["seed"]
    board.link.write(write for value in range(600) for write in seed.writes(value))
    board.link.flush()
    assert Board(line).link._turn == protocol.tags(0, 601)[-1]
    assert board.run(job) == Model(network).run(job)


def test_a_board_that_restarts_is_noticed_and_loaded_again(power_up, network):
    line = Line(power_up(network))
    board, job = Board(line), random_job(network, np.random.default_rng(3), 8, budget=200)
    expected = board.run(job)
    line.board = power_up(network)
    with pytest.raises(CheckError, match="restarted"):
        board.run(job)
    assert board.run(job) == expected


def test_the_handshake_finds_the_baud_rate(power_up, network):
    class Bridge(Line):
        def write(self, data):
            self.board.clocks_per_bit = 50e6 / self.baudrate
            super().write(data)

    bridge = Bridge(power_up(network, 50_000_000, 3_000_000))
    assert Board(bridge).baud == bridge.baudrate == 3_000_000


def test_another_protocol_version_is_refused(power_up, network, monkeypatch):
    port = power_up(network)
    monkeypatch.setattr(protocol, "VERSION", protocol.VERSION + 1)
    with pytest.raises(CheckError, match=f"version {protocol.VERSION - 1} .* {protocol.VERSION};"):
        Board(port)


def test_a_port_that_only_echoes_is_no_board(monkeypatch):
    monkeypatch.setattr(link, "TIMEOUT", 0.01)
    with pytest.raises(CheckError, match="no hopcore board answers on loop://"):
        Board("loop://")


@pytest.mark.parametrize(
    ("url", "reason"),
    [("no-such-port", "no such device"), ("nonsense://x", "nonsense"), ("", "no such device")],
)
def test_a_port_that_cannot_be_opened_is_bad_input(url, reason, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=f"cannot open the port '{url}': .*{reason}"):
        Board(url)


def test_a_port_has_one_host_at_a_time(power_up, network):
    with power_up(network).serve() as url, Board(url):
        with pytest.raises(InputError, match="another program is using it"):
            Board(url)


def test_a_run_that_a_dead_host_left_is_stopped(power_up, network):
    port, job = power_up(network), random_job(network, np.random.default_rng(4), 8, budget=200)

    def die(_):
        raise HostDied

    with suppress(HostDied):
        Board(port).run(replace(job, budget=1 << 31), die)
    assert port.pins["busy"]
    assert Board(port).run(job) == Model(network).run(job)
