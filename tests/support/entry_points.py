"""A pack of any kind that commands find through PYTHONPATH, with no installer."""

import os
import tomllib


def put_on_path(folder, pyproject, files=None):
    """Gives the environment in which `folder` has the entry points of this `pyproject.toml`."""
    groups = tomllib.loads(pyproject)["project"]["entry-points"]
    lines = [
        line
        for group, entries in groups.items()
        for line in (f"[{group}]", *(f"{name} = {value}" for name, value in entries.items()))
    ]
    metadata = {
        "acme-1.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: acme\nVersion: 1.0\n",
        "acme-1.0.dist-info/entry_points.txt": "\n".join(lines),
    }
    for name, text in (metadata | (files or {})).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())
    return {"PYTHONPATH": os.pathsep.join(filter(None, [str(folder), os.getenv("PYTHONPATH")]))}
