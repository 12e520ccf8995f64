import json
import os
import shutil
import subprocess
import sys

import pytest

from hopcore.cli import main

CORE = ["clique", "--neurons", "2", "--replicas", "1", "--name", "top"]
BUS = ["--bus", "wishbone"]


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def generate(folder, *arguments):
    return main(["generate", *map(str, arguments), "-o", str(folder)])


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("original")
    assert generate(folder, *CORE, *BUS) == 0
    return folder


@pytest.fixture
def folder(original, tmp_path):
    return shutil.copytree(original, tmp_path / "ip")


@pytest.fixture
def refused(folder, cli):
    def check(arguments, message):
        before = contents(folder)
        assert message in cli("generate -o", folder, *arguments).refusal()
        assert contents(folder) == before

    return check


@pytest.mark.parametrize(
    "arguments",
    [
        "network --neurons 3 --weight-bits 5 --field-bits 9 --bus axi-lite",
        "crossbar --inputs 2 --outputs 3",
        "switch --ports 2",
    ],
)
def test_the_configuration_gives_the_same_bytes_elsewhere(arguments, tmp_path, capsys):
    first, second = tmp_path / "first", tmp_path / "déjà vu" / "ip"
    assert generate(first, *arguments.split(), "--json") == 0
    report = json.loads(capsys.readouterr().out)
    assert report["verilog"] == str(first / f"hopcore_{arguments.split()[0]}.v")
    assert sorted(report["files"]) == sorted(map(str, first.iterdir()))
    subprocess.run(
        [
            sys.executable,
            "-m",
            "hopcore",
            "generate",
            "--config",
            report["files"][-1],
            "-o",
            second,
        ],
        cwd=tmp_path,
        env=os.environ | {"PYTHONHASHSEED": "7"},
        check=True,
    )
    assert contents(first) == contents(second)


def test_an_earlier_bundle_is_replaced_and_other_files_stay(folder):
    (folder / "top.xdc").write_text("mine")
    (folder / "top.h").write_text("mine")
    # As Git checks it out on Windows.
    (folder / "top.v").write_bytes((folder / "top.v").read_bytes().replace(b"\n", b"\r\n"))
    assert generate(folder, *CORE) == 0
    assert "wb_cyc" not in (folder / "top.v").read_text()
    assert not (folder / "top.rdl").exists()
    assert (folder / "top.xdc").read_text() == (folder / "top.h").read_text() == "mine"


@pytest.mark.parametrize("name", ["top.v", "top.md", "top.json"])
def test_an_edited_or_unknown_file_is_kept_unless_forced(original, folder, refused, name):
    (folder / name).write_text("mine\n" + (folder / name).read_text())
    refused(CORE, f"{name} was edited or is not hopcore's")
    assert generate(folder, *CORE, *BUS, "--force") == 0
    assert contents(folder) == contents(original)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "give a CORE or --config"),
        ([*CORE, "--name", "module"], "keyword"),
        ([*CORE, "--name", "../top"], "will not do"),
        ([*CORE, "--name", ""], "will not do"),
        ([*CORE, *BUS, "--name", "irq"], "ports"),
        ([*CORE, "--neurons", "0"], "from 1 to"),
        ([*CORE, "--bus", "apb"], "invalid choice"),
        (["crossbar", "--ports", "2", "--name", "top", *BUS], "--bus"),
        (["--config", "top.json", "--neurons", "3"], "give none of them"),
        (["--config", "missing.json"], "missing.json"),
    ],
)
def test_bad_arguments_change_nothing(refused, arguments, message):
    refused(arguments, message)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"version": 1', '"version": 2', "version is 2"),
        ("hopcore configuration", "other", "not a hopcore configuration"),
        ('"bus"', '"buss"', "'buss' is not one of"),
        ('"wishbone"', '"apb"', "apb"),
        ('"top"', "7", "'name' is missing or of the wrong type"),
        ('"clique"', '"ring"', "'ring'"),
        ('"neurons": 2,', "", "needs the option 'neurons'"),
        ('"neurons": 2', '"neurons": "2"', 'cannot be "2"'),
        ('"neurons": 2', '"neurons": true', "whole number"),
        ('"neurons": 2', '"neurons": 2, "neurons": 3', "twice"),
        ('"neurons": 2', '"ports": 2', "no 'ports'"),
        ("}\n}", "}", "not JSON"),
        pytest.param("{", "[" * 30_000, "edited.json", id="nested"),
        pytest.param("{", " " * 70_000 + "{", "at most", id="long"),
    ],
)
def test_a_bad_configuration_changes_nothing(folder, refused, tmp_path, old, new, message):
    edited = tmp_path / "edited.json"
    edited.write_text((folder / "top.json").read_text().replace(old, new, 1))
    refused(["--config", edited], message)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_configuration_may_be_edited_in_place(folder, encoding):
    saved = folder / "top.json"
    edited = saved.read_text().replace('"neurons": 2', '"neurons": 3')
    saved.write_text(edited, encoding, newline="\r\n")
    assert generate(folder, "--config", saved) == 0
    assert saved.read_bytes() == edited.encode()
    assert "--neurons 3" in (folder / "top.md").read_text()
