"""An environment and an agent that the real Harbor loads. This runs in Harbor's Python."""

import asyncio
import os
import re
import shutil
import tempfile
from pathlib import Path

from harbor.agents.base import BaseAgent
from harbor.environments.base import BaseEnvironment, ExecResult
from harbor.models.trajectories import Trajectory

MOUNTS = re.compile(r"(?<![\w./}-])/(?=(logs|tests|solution|app)\b)")


class AgentAuthenticationError(RuntimeError):
    """Harbor goes by an error's name, and its older versions have no class of this one."""


class Folder(BaseEnvironment):
    """Stands in for a container: its few top folders lie in a temporary one."""

    @staticmethod
    def type():
        return "folder"

    def _validate_definition(self):
        pass

    def _here(self, text):
        return MOUNTS.sub(f"{self.root}/", str(text))

    async def start(self, force_build):
        self.root = Path(tempfile.mkdtemp())
        for name in ("logs/agent", "logs/verifier", "logs/artifacts", "tests", "app"):
            (self.root / name).mkdir(parents=True)

    async def stop(self, delete):
        shutil.rmtree(self.root, ignore_errors=True)

    async def upload_file(self, source_path, target_path):
        shutil.copy(source_path, self._here(target_path))

    async def upload_dir(self, source_dir, target_dir):
        shutil.copytree(source_dir, self._here(target_dir), dirs_exist_ok=True)

    async def download_file(self, source_path, target_path):
        shutil.copy(self._here(source_path), target_path)

    async def download_dir(self, source_dir, target_dir):
        shutil.copytree(self._here(source_dir), target_dir, dirs_exist_ok=True)

    async def exec(self, command, cwd=None, env=None, timeout_sec=None, user=None):
        shell = await asyncio.create_subprocess_exec(
            *("bash", "-c", self._here(command)),
            cwd=self.root / "app",
            env=os.environ | {"ROOT": str(self.root)},
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.PIPE,
        )
        out, err = await shell.communicate()
        return ExecResult(stdout=out.decode(), stderr=err.decode(), return_code=shell.returncode)


class Scripted(BaseAgent):
    """Runs the command that the instruction ends with, or fails as the instruction says."""

    @staticmethod
    def name():
        return "scripted"

    def version(self):
        return "1"

    async def setup(self, environment):
        pass

    async def run(self, instruction, environment, context):
        if "no key" in instruction:
            raise AgentAuthenticationError("401: invalid x-api-key")
        if "dawdle" in instruction:
            await asyncio.sleep(60)
        command = instruction.strip().rpartition("Run: ")[2]
        ran = await environment.exec(command)
        call = {"tool_call_id": "1", "function_name": "bash", "arguments": {"command": command}}
        seen = {"results": [{"source_call_id": "1", "content": ran.stdout}]}
        steps = [
            {"source": "user", "message": instruction},
            {"source": "agent", "message": "", "tool_calls": [call], "observation": seen},
            {"source": "agent", "message": f"I ran `{command}`."},
        ]
        trajectory = Trajectory(
            session_id="session",
            agent={"name": self.name(), "version": "1", "model_name": self.model_name},
            steps=[{"step_id": number, **step} for number, step in enumerate(steps, 1)],
        )
        text = trajectory.model_dump_json(indent=2, exclude_none=True)
        (self.logs_dir / "trajectory.json").write_text(text)
