"""`hopcore program`, with a script in place of openFPGALoader."""

import json

import pytest


@pytest.fixture
def loader(tmp_path, monkeypatch):
    """Installs a loader that runs the given line, and returns the file of its arguments."""
    monkeypatch.setenv("PATH", str(tmp_path))

    def install(line=""):
        script = tmp_path / "openFPGALoader"
        script.write_text(f'#!/bin/sh\nprintf "%s\\n" "$@" > "$0.arguments"\n{line}\n')
        script.chmod(0o755)
        return script.with_suffix(".arguments")

    return install


@pytest.mark.parametrize(
    ("board", "options", "expected"),
    [
        ("icebreaker", [], "-b ice40_generic -m"),
        ("icebreaker", ["--flash"], "-b ice40_generic -f"),
        ("ulx3s-85f", [], "-b ulx3s -m"),
        ("ecpix5-45f", ["--loader-board", "ecpix5_r03"], "-b ecpix5_r03 -m"),
    ],
)
def test_sram_is_loaded_unless_flash_is_asked_for(
    cli, loader, earlier_build, tmp_path, board, options, expected
):
    arguments, build = loader(), earlier_build(tmp_path / "my café", board)
    assert cli("program", build.folder, *options).status == 0
    assert arguments.read_text().splitlines() == [*expected.split(), str(build.bitstream)]


def test_a_missing_loader_comes_with_the_way_to_get_it(cli, loader, earlier_build, tmp_path):
    ran = cli("program", earlier_build(tmp_path / "out").folder)
    assert ran.status == 1 and "apt install openfpgaloader" in ran.err


@pytest.mark.parametrize("line", ["echo unable to open ftdi device; exit 1", "echo CDONEFail"])
def test_a_loader_that_fails_is_an_error(cli, loader, earlier_build, tmp_path, line):
    loader(line)
    ran = cli("program", earlier_build(tmp_path / "out").folder)
    assert ran.status == 1 and line[5:14] in ran.err and "--flash" in ran.err


@pytest.mark.parametrize(
    ("name", "text", "complaint"),
    [
        ("board.bin", "other", "has changed"),
        ("board.json", json.dumps({"version": 2}), "version 2, not 1"),
        ("board.json", '{"version": 1', "no complete build"),
        ("board.json", "[1]", "no complete build"),
        ("board.json", None, "no complete build"),
        ("board.bin", None, "no complete build"),
    ],
)
def test_a_damaged_build_is_not_loaded(cli, loader, earlier_build, tmp_path, name, text, complaint):
    arguments, folder = loader(), earlier_build(tmp_path / "out").folder
    (folder / name).write_text(text) if text else (folder / name).unlink()
    assert complaint in cli("program", folder).refusal()
    assert not arguments.exists()
