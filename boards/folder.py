"""The folder that `hopcore build --board` writes and `hopcore program` reads."""

import hashlib
import json
import shlex
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from hopcore.boards.catalog import board_spec
from hopcore.reference.errors import InputError

VERSION = 1
MANIFEST = "board.json"
BITSTREAMS = {"ice40": "board.bin", "ecp5": "board.bit"}
_UNREADABLE = OSError, ValueError, TypeError, KeyError, AttributeError


@dataclass(frozen=True, kw_only=True)
class BoardBuild:
    """A bitstream that meets timing. The area includes the link; `cells` is what fills the part."""

    folder: Path
    board: str
    core: list[str]
    luts: int
    ffs: int
    brams: int
    cells: int
    fmax_mhz: float
    clock_mhz: float
    baud: int

    @property
    def bitstream(self) -> Path:
        return self.folder / BITSTREAMS[board_spec(self.board).device.family]

    def data(self) -> dict[str, Any]:
        return {**self._facts(), "bitstream": str(self.bitstream)}

    def summary(self) -> str:
        device = board_spec(self.board).device
        return (
            f"{' '.join(self.core)} on {self.board}, with its link and self-test\n"
            f"area       {self.luts} LUTs, {self.ffs} flip-flops, {self.brams} of {device.brams} "
            f"block RAMs; {self.cells / device.luts:.0%} of the logic cells\n"
            f"clock      {self.clock_mhz:.2f} MHz (Fmax {self.fmax_mhz:.2f} MHz)\n"
            f"link       {self.baud / 1e6:g} Mbaud\n"
            f"bitstream  {self.bitstream}\n"
            f"Load it with: hopcore program {shlex.quote(str(self.folder))}"
        )

    def save(self, bitstream: bytes) -> None:
        """The manifest comes last and names the bitstream's hash, so half a build never counts."""
        self.bitstream.write_bytes(bitstream)
        manifest = {"version": VERSION, **self._facts(), "sha256": _digest(self.bitstream)}
        (self.folder / MANIFEST).write_text(json.dumps(manifest, indent=2) + "\n")

    @classmethod
    def load(cls, folder: Path) -> "BoardBuild":
        again = "make one with 'hopcore build CORE --board NAME -o DIR'"
        try:
            manifest = json.loads((folder / MANIFEST).read_bytes())
            version, digest = manifest.pop("version"), manifest.pop("sha256", None)
            built = cls(folder=folder, **manifest) if version == VERSION else None
            intact = built and _digest(built.bitstream) == digest
        except _UNREADABLE as error:
            raise InputError(f"{folder} holds no complete build for a board; {again}") from error
        if not built:
            raise InputError(f"{folder} has a build of version {version!r}, not {VERSION}; {again}")
        if not intact:
            raise InputError(f"{built.bitstream} has changed since it was built; {again}")
        return built

    def _facts(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if name != "folder"}


def clear(folder: Path) -> None:
    """Remove an earlier build, so that it cannot be programmed in place of one that fails.

    Its names are common ones, so a file that no build recorded is refused, and all are left alone.
    """
    folder.mkdir(parents=True, exist_ok=True)
    manifest, recorded = folder / MANIFEST, _recorded_digest(folder)
    present = [folder / name for name in (*BITSTREAMS.values(), MANIFEST)]
    present = [path for path in present if path.exists()]
    for path in present:
        if recorded is None or (path != manifest and _digest(path) != recorded):
            raise InputError(
                f"{path} was edited or is not from 'hopcore build'; "
                "remove it, or choose another folder with -o"
            )
    for path in present:
        path.unlink(missing_ok=True)


def _recorded_digest(folder: Path) -> object:
    """The bitstream's hash in a manifest of any version, or None if the folder has no manifest."""
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        return manifest["sha256"] if {"version", "board", "core"} <= manifest.keys() else None
    except _UNREADABLE:
        return None


def _digest(bitstream: Path) -> str:
    return hashlib.sha256(bitstream.read_bytes()).hexdigest()
