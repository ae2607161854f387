"""stored/pack-1.0.json holds, by path, what 1.0's `ifixai new` wrote for all of its six kinds."""

import json
from pathlib import Path

from tests.support import cli
from tests.support.entry_points import put_on_path


def test_the_pack_that_the_first_release_wrote_passes_its_tests(tmp_path):
    files = json.loads((Path(__file__).parent / "stored" / "pack-1.0.json").read_text())
    env = put_on_path(tmp_path, files["pyproject.toml"], files)
    flags = ["-q", "-o", "pythonpath=. src"]
    done = cli("pytest", *flags, cwd=tmp_path, env=env | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"})
    assert done.returncode == 0, done.stdout
