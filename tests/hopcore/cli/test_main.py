"""What all commands share: how they end."""

import os
import subprocess
import sys
from importlib.metadata import version

import pytest

from hopcore.cli import generate

HOPCORE = [sys.executable, "-m", "hopcore"]
CORE = "crossbar --ports 1"


def test_the_release_is_shown():
    printed = subprocess.check_output([*HOPCORE, "--version"], text=True)
    assert printed == f"hopcore {version('hopcore')}\n"


@pytest.mark.parametrize(
    ("words", "line"),
    [
        ("generate --config absent.json -o ip", "absent.json: No such file or directory"),
        ("generate --config . -o ip", ".: Is a directory"),
        (f"generate {CORE} -o mine", "mine: Not a directory"),
    ],
)
def test_a_bad_path_is_named_with_its_fault(cli, tmp_path, monkeypatch, words, line):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine").write_text("kept")
    assert cli(words).refusal() == f"hopcore: {line}"
    assert (tmp_path / "mine").read_text() == "kept"


def test_a_lack_of_memory_is_one_line(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(generate, "run", lambda args: bytes(1 << 60))
    ran = cli(f"generate {CORE} -o", tmp_path)
    assert (ran.status, ran.err.count("\n")) == (1, 1)
    assert "out of memory" in ran.err


def test_a_refused_core_leaves_no_warning_at_exit(tmp_path):
    words = "generate clique --neurons 1 --bus wishbone --name irq -o ip"
    done = subprocess.run([*HOPCORE, *words.split()], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)


def test_a_reader_that_has_left_causes_no_traceback(tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer) as pipe:
        command = [*HOPCORE, "generate", *CORE.split(), "-o", tmp_path]
        done = subprocess.run(command, stdout=pipe, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr) == (141, "")


def test_a_name_that_the_terminal_cannot_show_is_escaped(tmp_path):
    command = [*HOPCORE, "generate", *CORE.split(), "-o", tmp_path / "Zürich"]
    narrow = os.environ | {"PYTHONIOENCODING": "ascii"}
    assert r"Z\xfcrich" in subprocess.check_output(command, env=narrow, text=True)
