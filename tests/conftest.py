import os
import signal
import subprocess
import sys
import venv

import pytest
from hypothesis import HealthCheck, settings

from tests.support import ROOT, cli
from tests.support.quick import Quick

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("seeded")

_USERS_SETTINGS = (
    "ANTHROPIC_",
    "AWS_",
    "AZURE_",
    "GEMINI_",
    "IFIXAI_AUDIT",
    "IFIXAI_JUDGE_",
    "OPENAI_",
    "OPENROUTER_",
)


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="run only what starts no process")


def pytest_configure(config):
    # A shell starts a background job with Ctrl-C ignored, and some tests press it.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    if config.getoption("quick"):
        config.pluginmanager.register(Quick())


@pytest.fixture(scope="session", autouse=True)
def _nothing_of_the_users(tmp_path_factory):
    """No test may use the developer's key, credentials or endpoints."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(_USERS_SETTINGS):
                patch.delenv(name)
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        patch.setenv("IFIXAI_HOME", str(tmp_path_factory.mktemp("home")))
        yield


@pytest.fixture(autouse=True)
def _own_home(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("IFIXAI_HOME", str(tmp_path_factory.mktemp("home")))


@pytest.fixture(scope="session")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", folder, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    return next(folder.glob("*.whl"))


class Environment:
    """A virtual environment that holds only what a test installs in it."""

    def __init__(self, folder):
        venv.create(folder, symlinks=True)
        self.python = folder / "bin" / "python"

    def pip(self, *args, pins=ROOT / "requirements.lock"):
        env = {"PIP_CONSTRAINT": pins}
        done = cli("python", "-m", "pip", "--python", self.python, "-q", *args, env=env)
        assert done.returncode == 0, done.stdout + done.stderr

    def run(self, command, *args, **settings):
        return cli(command, *args, python=self.python, **settings)


@pytest.fixture
def empty_env(tmp_path_factory):
    return Environment(tmp_path_factory.mktemp("venv"))


@pytest.fixture(scope="session")
def clean_env(wheel, tmp_path_factory):
    """Our wheel and its dependencies alone. It is shared: uninstall the packs that you install."""
    environment = Environment(tmp_path_factory.mktemp("venv"))
    environment.pip("install", wheel)
    return environment
