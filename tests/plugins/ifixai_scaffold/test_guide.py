"""The examples of docs/packs.md make up one pack, and its last example tests the others."""

from tests.support import cli
from tests.support.entry_points import put_on_path
from tests.support.pages import blocks


def test_the_pack_in_the_guide_passes_its_tests(tmp_path):
    sources = blocks("packs.md", "python")
    files = {source.partition("\n")[0].removeprefix("# "): source for source in sources}
    (pyproject,) = blocks("packs.md", "toml")
    env = put_on_path(tmp_path, pyproject, files | {"acme/__init__.py": ""})
    env["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    done = cli("pytest", "-q", cwd=tmp_path, env=env)
    assert done.returncode == 0, done.stdout
