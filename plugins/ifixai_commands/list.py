"""List the installed plugins, and where each comes from.

Examples:
  ifixai list
  ifixai list formats
  ifixai list inspections --json
"""

import argparse
import json
from contextlib import suppress
from typing import Any

from ifixai import plugins, printable
from ifixai.commands import Exit, PluginError, installed_packs, origin, say

GROUP = "set up"

_GROUPS = ("inspections", "formats", "providers", "judges", "reporters", "mappings")

Row = dict[str, Any]


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("group", nargs="?", type=str.lower, choices=_GROUPS, help="default: all")
    parser.add_argument("--json", action="store_true", help="print JSON")


def main(arguments: argparse.Namespace) -> int:
    problems: list[str] = []
    special = {"inspections": _inspections, "formats": _formats}
    listing = {
        group: special[group](problems) if group in special else _others(group, problems)
        for group in ([arguments.group] if arguments.group else _GROUPS)
    }
    if arguments.json:
        print(json.dumps(listing, indent=2))
    else:
        print("\n\n".join(_table(group, rows) for group, rows in listing.items()))
    for problem in problems:
        say(f"ERROR: {problem}")
    return Exit.NO_VERDICT if problems else Exit.OK


def _inspections(problems: list[str]) -> list[Row]:
    packs, faults = installed_packs()
    problems += faults
    rows: dict[str, Row] = {}
    for pack, entries in packs.items():
        for entry in entries if pack else ():
            row = {"id": entry.id, "title": entry.title, "family": entry.family}
            place: Row = {
                "worst": entry.worst.value,
                "kinds": [],
                "pack": pack,
                **_origin("inspections", pack),
            }
            rows.setdefault(entry.id, row | place)["kinds"].append(pack.partition(".")[0])
    return sorted(rows.values(), key=lambda row: row["pack"])


def _formats(problems: list[str]) -> list[Row]:
    rows, installed = _others("log_formats", problems), plugins("log_formats")
    for row in rows:
        with suppress(PluginError, AttributeError):
            row["title"] = installed[row["name"]].HARNESS.title
    return rows


def _others(group: str, problems: list[str]) -> list[Row]:
    installed = plugins(group)
    for name in installed:
        try:
            installed[name]
        except PluginError as error:
            problems.append(str(error))
    return [{"name": name, **_origin(group, name)} for name in installed]


def _origin(group: str, name: str) -> Row:
    distribution, _, version = origin(group, name).rpartition(" ")
    return {"origin": distribution, "version": version}


def _table(group: str, rows: list[Row]) -> str:
    lines, pack = [group.capitalize()], None
    for row in rows:
        origin = f"{row['origin']} {row['version']}"
        if "pack" not in row:
            lines.append(f"  {row['name']:20} {origin}  {row.get('title', '')}".rstrip())
            continue
        if pack != row["pack"]:
            pack = row["pack"]
            lines.append(f"  {pack}, from {origin}")
        lines.append(f"    {row['id']:8} {row['worst']}  {row['title']}")
    return "\n".join(map(printable, lines))
