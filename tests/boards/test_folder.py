import pytest

from hopcore.boards.folder import clear


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("board", ["icebreaker", "ulx3s-12f"])
def test_an_earlier_build_is_removed_and_other_files_stay(earlier_build, tmp_path, board):
    earlier_build(tmp_path, board)
    (tmp_path / "board.pcf").write_text("mine")
    clear(tmp_path)
    assert contents(tmp_path) == {"board.pcf": b"mine"}


@pytest.mark.parametrize("name", ["board.json", "board.bin", "board.bit"])
@pytest.mark.parametrize("beside_a_build", [False, True])
def test_the_users_own_files_stop_a_build(cli, earlier_build, tmp_path, name, beside_a_build):
    if beside_a_build:
        earlier_build(tmp_path)
    (tmp_path / name).write_text('{"version": 1, "board": "mine"}')
    before = contents(tmp_path)
    said = cli("build clique --neurons 4 --board icebreaker -o", tmp_path).refusal()
    assert "is not from 'hopcore build'" in said
    assert contents(tmp_path) == before
