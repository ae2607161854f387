"""A pack of log inspections that commands find through PYTHONPATH, with no installer."""

import os


def install_pack(folder, source, version="1.0"):
    """Gives the environment in which the pack `log.acme` is installed."""
    info = folder / f"acme-{version}.dist-info"
    info.mkdir(parents=True)
    (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: acme\nVersion: {version}\n")
    (info / "entry_points.txt").write_text("[ifixai.inspections]\nlog.acme = acme\n")
    (folder / "acme.py").write_text(source)
    return {"PYTHONPATH": os.pathsep.join(filter(None, [str(folder), os.getenv("PYTHONPATH")]))}
