"""The files that are made from the code. `make docs` rewrites them; a test fails when stale."""

import json

from ifixai import catalogue, plugins
from ifixai._reserved import RESERVED
from ifixai_commands._config import Config
from tests.support import ROOT

_INTRODUCTION = """\
# Catalogue of checks

<!-- Generated from docstrings and scenarios by `make docs`. -->

`ifixai explain ID` prints one entry, and `ifixai list` includes the packs that you installed.
"Worst" is the most severe status that a finding can have. A finding of a check marked
"score" means that a reported number may be wrong. Ids are never renumbered or reused.
"""

_KINDS = {
    "log": "Eval results",
    "contract": "IX contracts",
    "endpoint": "Live endpoints",
    "gate": "Gate state",
}


def catalogue_page():
    kinds = dict.fromkeys([*_KINDS, *(name.partition(".")[0] for name in plugins("inspections"))])
    sections, listed = {}, set()
    for kind in kinds:  # A check on several kinds is listed under the first.
        if entries := [each.entry for each in catalogue(kind) if each.id not in listed]:
            sections[_KINDS.get(kind, kind.capitalize())] = entries
            listed.update(entry.id for entry in entries)
    lines = [_INTRODUCTION]
    for title, entries in (sections | {"The kernel": list(RESERVED.values())}).items():
        lines += [
            f"## {title}\n",
            "| Id | What holds when it passes | Worst | Family |",
            "|---|---|---|---|",
        ]
        lines += [
            f"| [{e.id}](#{e.id.lower()}) | {e.title} | {e.worst}{', score' * e.affects_score} "
            f"| {e.family} |"
            for e in entries
        ]
        lines.append("")
        for entry in entries:
            parts = [f"### {entry.id}", f"**{entry.title}.** {entry.description}".strip()]
            parts += [f"Why: {entry.why}", f"Fix: {entry.fix}"]
            lines.append("\n\n".join(parts) + "\n")
    return "\n".join(lines)


def config_schema():
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return json.dumps(dialect | Config.model_json_schema(), indent=2) + "\n"


GENERATED = {
    "docs/catalogue.md": catalogue_page,
    "plugins/ifixai_commands/config.schema.json": config_schema,
}

if __name__ == "__main__":
    for name, make in GENERATED.items():
        (ROOT / name).write_text(make(), encoding="utf-8")
