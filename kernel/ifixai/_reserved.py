"""The ids under which the kernel itself reports."""

from ifixai._inspection import Entry

UNREADABLE = Entry(
    "IFX001",
    "The subject can be read",
    family="Kernel",
    description="For providers that name no id of their own. It is listed only when it fails.",
    why="Nothing can be said of a subject that is missing or damaged.",
    fix="Check the path, and restore the file from its source.",
)
UNREACHABLE = Entry(
    "IFX002",
    "The subject could be fetched and opened",
    family="Kernel",
    description="An outage, a denied read or a fault in the provider is an ERROR under this id.",
    why="The subject was not inspected. This says nothing about its quality.",
    fix="Restore access, or report the fault to the provider's authors, and run again.",
)
PLUGINS = Entry(
    "IFX003",
    "Plugins load and do not clash",
    family="Kernel",
    description="A pack that fails to load, or an id that two packs claim, is an ERROR.",
    why="A run without some of its checks could pass by omission.",
    fix="Repair or uninstall the plugin that is named. `--log-level debug` shows the traceback.",
)
REPLAY = Entry(
    "IFX004",
    "A replay gives the recorded results",
    family="Kernel",
    description="`ifixai replay` adds this result.",
    why="The recorded verdicts do not follow from the recorded evidence under these plugins.",
    fix="Replay with the plugin versions that the run names, and with its input files in place.",
)
BASELINE = Entry(
    "IFX005",
    "Every task and model of the baseline is still there",
    family="Kernel",
    why="What is missing may have got worse, and a run must not pass because it was lost.",
    fix="Restore the results. If they were dropped on purpose, make a new baseline.",
)

RESERVED = {entry.id: entry for entry in (UNREADABLE, UNREACHABLE, PLUGINS, REPLAY, BASELINE)}
