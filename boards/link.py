"""The host's end of the serial link: handshake, acknowledgement and bounded retries."""

import errno
import struct
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import count
from time import monotonic
from typing import Any

import serial

from hopcore.boards import protocol
from hopcore.boards.protocol import BAUD_RATES, IDENTIFY, POLL, Frame, Identity, Reply, SelfTest
from hopcore.reference.errors import CheckError, InputError

ATTEMPTS = 10
"""Rounds in a row that may bring no progress before the link gives up."""
TIMEOUT = 0.5
"""Seconds without a reply that end a round."""
GLANCE = 0.05
"""The timeout of the first try at each baud rate; an FTDI bridge may hold a reply for 16 ms."""
WINDOW = 128
"""Frames sent in one round. Waiting for each would cost a trip over USB every time."""
GROUP = 8
"""Frames between polls, whose replies show that a slow (simulated) board is still at work."""

_PORT_FAULTS = {
    errno.ENOENT: "no such device; 'python -m serial.tools.list_ports' lists them",
    errno.EACCES: "permission denied; on Linux, join the group that owns it, such as dialout",
    errno.EAGAIN: "another program is using it",
}


class Link:
    """A `Bus` over a serial port: a device name, a pyserial URL, or an open port.

    Frames that change the board are queued, and go out ahead of the next read. The board takes
    each only in its turn, so none is applied twice, or before all earlier ones have been.
    """

    def __init__(self, port: Any) -> None:
        self.port = _open(port) if isinstance(port, str) else port
        self.name = self.port.name
        self.bytes_sent = 0
        self.retries = 0
        self._queue: list[Frame] = []
        self._query_tags = (number % 256 for number in count())
        try:
            hello = self._handshake()
            self.identity = Identity.decode(hello.payload)
            if hello.self_test != SelfTest.PASSED:
                raise CheckError(f"the board on {self.name} failed its self-test; program it again")
        except BaseException:
            self.close()
            raise
        self._turn: int | None = hello.turn

    def close(self) -> None:
        self.port.close()

    def send(self, frames: Iterable[Frame]) -> None:
        self._queue += frames

    def write(self, writes: Iterable[tuple[int, int]]) -> None:
        self.send(protocol.writes(writes))

    def read(self, addresses: Sequence[int]) -> list[int]:
        queries, payload = protocol.reads(addresses), b""
        # A reply is longer than its query, so queries wait on the board, which has few slots.
        for first in range(0, len(queries), most := protocol.SLOTS - 2):
            payload += self._exchange(queries[first : first + most])
        return list(struct.unpack(f"<{len(addresses)}I", payload))

    def flush(self) -> None:
        """Return once the board has applied every queued frame."""
        if self._queue:
            self._exchange([POLL])

    def _handshake(self) -> Reply:
        for timeout in (GLANCE, TIMEOUT, TIMEOUT):
            for baud in BAUD_RATES:
                try:
                    self.port.baudrate = baud
                except (ValueError, OSError):
                    continue  # Then this is not the bridge of a board that uses that rate.
                if reply := self._round([], [IDENTIFY], timeout)[-1]:
                    return reply
        raise CheckError(
            f"no hopcore board answers on {self.name}; load one with 'hopcore program', and "
            "where a board has two serial ports, use the second"
        )

    def _exchange(self, queries: list[Frame]) -> bytes:
        """Deliver the queue, and return what the queries read after that."""
        frames, self._queue = self._queue, []
        # An error or Ctrl-C below leaves the turn unknown, and the next exchange asks for it.
        turn, self._turn = self._turn, None
        failures, silent = 0, False
        while failures < ATTEMPTS:
            tags = protocol.tags(turn or 0, WINDOW + 1)
            batch = [] if silent or turn is None else list(zip(tags, frames[:WINDOW], strict=False))
            last = len(batch) == len(frames)
            replies = self._round(batch, queries if last else [POLL], TIMEOUT)
            answers = [reply for reply in replies if reply]
            silent, taken = replies[-1] is None, 0
            if answers:
                if turn is not None:
                    taken = self._acknowledged(answers[-1].turn, tags[: len(frames) + 1])
                frames, turn = frames[taken:], answers[-1].turn
            if last and not frames and all(replies[-len(queries) :]):
                self._turn = turn
                return b"".join(reply.payload for reply in answers[-len(queries) :])
            failures = 0 if taken else failures + 1
            self.retries += silent or taken < len(batch) or not all(replies)
        raise CheckError(
            f"the link to {self.name} failed {ATTEMPTS} times in a row; check the cable"
        )

    def _acknowledged(self, turn: int, tags: list[int]) -> int:
        if turn not in tags:
            raise CheckError(f"the board on {self.name} was restarted, or another program uses it")
        return tags.index(turn)

    def _round(
        self, batch: list[tuple[int, Frame]], queries: list[Frame], timeout: float
    ) -> list[Reply | None]:
        """Send once, and return the reply to each poll and each query, or None for a lost one."""
        asked: list[tuple[int, Frame]] = []
        with self._reporting():
            if self.port.timeout != timeout:
                self.port.timeout = timeout
            for first in range(0, len(batch) or 1, GROUP):
                asking = [POLL] if first + GROUP < len(batch) else queries
                tagged = [(next(self._query_tags), query) for query in asking]
                asked += tagged
                group = batch[first : first + GROUP] + tagged
                # The leading delimiter ends whatever noise or a dead host left on the line.
                line = protocol.DELIMITER + b"".join(frame.encode(tag) for tag, frame in group)
                self.port.write(line)
                self.bytes_sent += len(line)
            return self._collect(asked, timeout)

    def _collect(self, asked: list[tuple[int, Frame]], timeout: float) -> list[Reply | None]:
        received, expected = b"", sum(query.reply_bytes for _, query in asked)
        replies: list[Reply | None] = [None] * len(asked)
        deadline = monotonic() + timeout
        while not replies[-1] and (chunk := self.port.read(max(1, expected - len(received)))):
            received += chunk
            before, replies = replies, [query.find_reply(tag, received) for tag, query in asked]
            if replies != before:
                deadline = monotonic() + timeout
            elif monotonic() > deadline:
                break
        return replies

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise CheckError(f"the link to {self.name} broke: {error}") from error


def _open(url: str) -> Any:
    try:
        port = serial.serial_for_url(
            url, timeout=TIMEOUT, write_timeout=ATTEMPTS * TIMEOUT, exclusive=True
        )
    except (OSError, ValueError) as error:
        reason = _PORT_FAULTS.get(getattr(error, "errno", 0), error)
        raise InputError(f"cannot open the port {url!r}: {reason}") from error
    # Linux then has an FTDI bridge pass replies on after 1 ms, not 16. Other ports cannot.
    with suppress(AttributeError, NotImplementedError, ValueError):
        port.set_low_latency_mode(True)
    return port
