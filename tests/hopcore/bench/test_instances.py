from argparse import Namespace

import pytest

from hopcore.bench.instances import peer_seconds
from hopcore.reference.errors import InputError


def peers(folder, rows):
    (folder / "peers.csv").write_text(f"file,ms\n{rows}")
    return peer_seconds(Namespace(peers=None, data=folder))


def test_the_fastest_peer_counts(tmp_path):
    assert peers(tmp_path, "a.clq,500\nb.clq,2000\na.clq,250\n") == {"a.clq": 0.25, "b.clq": 2}


@pytest.mark.parametrize("ms", ["0", "-1", "nan", "inf", "fast"])
def test_a_time_that_gives_no_ratio_is_refused(tmp_path, ms):
    with pytest.raises(InputError, match="line 3"):
        peers(tmp_path, f"a.clq,1\nb.clq,{ms}\n")
