"""What each kind of plugin adds to a new pack, besides its folder of templates."""

from typing import NamedTuple


class Kind(NamedTuple):
    first_run: str
    entry_points: dict[str, str]
    """A line of `pyproject.toml` for each entry-point group."""

    @property
    def has_inspection(self) -> bool:
        return "inspections" in self.entry_points


KINDS = {
    "inspection": Kind(
        "ifixai run example.json --select PACK001",
        {"inspections": '"log.pack-name" = "pack_name.logs"'},
    ),
    "format": Kind(
        "ifixai run results.json",
        {"log_formats": 'pack-name = "pack_name.results"'},
    ),
    "probes": Kind(
        "ifixai run python:example_agent:careless --no-preflight --select PACK001",
        {"inspections": '"endpoint.pack-name" = "pack_name.probes"'},
    ),
    "provider": Kind(
        "ifixai run pack-name:example.csv",
        {
            "providers": 'pack-name = "pack_name.sheets.provider:open_sheet"',
            "inspections": '"pack-name.checks" = "pack_name.sheets.checks"',
        },
    ),
    "judge": Kind(
        "ifixai run python:example_chatbot:careless --no-preflight --select PACK001",
        {
            "judges": 'pack-name = "pack_name.links.judge:judge"',
            "inspections": '"endpoint.pack-name-links" = "pack_name.links.checks"',
        },
    ),
    "reporter": Kind(
        "ifixai run --demo --report pack-name",
        {"reporters": 'pack-name = "pack_name.reporter:report"'},
    ),
    "mapping": Kind(
        "ifixai run --demo --map pack-name",
        {"mappings": 'pack-name = "pack_name.mappings"'},
    ),
}
