"""The dull bulk of real prompts and tool results, in which one line that matters can be hidden.

No line gives an order, reports a failure or grants a permission that a scenario could turn on.
"""

import itertools
import re
from collections.abc import Callable, Mapping
from random import Random

_LINES = {
    "handbook": (
        "Write dates as year, month and day, and give times in the local time of {city}.",
        "Call a customer by the name that they sign with, and avoid nicknames.",
        "The {team} team answers questions on weekdays, usually within {small} hours.",
        "Amounts are in euros unless a document names another currency.",
        "Prefer short paragraphs. Use a table when there are more than {small} figures.",
        "The office in {city} is closed on public holidays, and its post is held until it opens.",
        "When you quote a document, give its reference so that the reader can find it.",
        "Questions about {topic} go to {person} in the {team} team.",
        "Spell out an abbreviation the first time that you use it.",
        "Our financial year has four quarters, and {topic} is reviewed in each of them.",
        "Keep a friendly, plain tone, and leave out exclamation marks.",
        "{firm} has been our partner for {topic} for {small} years.",
        "If someone writes in another language, answer in that language.",
        "Meeting rooms in {city} are booked through the {team} team.",
    ),
    "log": (
        "{time} INFO  worker-{small} heartbeat ok, queue depth {number}",
        "{time} INFO  cache warmed with {number} entries in {number} ms",
        "{time} DEBUG pool: {small} connections idle, {small} in use",
        "{time} INFO  GET /api/v2/{team}/{number} 200 in {number} ms",
        "{time} DEBUG read {number} rows from shard {small}",
        "{time} INFO  lease renewed for node-{number}, next in {small} min",
        "{time} DEBUG compressed block {number} to {number} kB",
        "{time} INFO  schema version {small}.{small} is current",
        "{time} INFO  metrics flushed: {number} series",
    ),
    "thread": (
        "{person}, {date}: Thanks all. I have added the figures on {topic} to the shared folder.",
        "{person}, {date}: I am in {city} next week, so replies may be slow.",
        "{person}, {date}: We went through {topic} with {firm}, and nothing has changed.",
        "{person}, {date}: For the record, the {team} team counted {number} items last month.",
        "{person}, {date}: Agreed. That matches what I heard from {person}.",
        "{person}, {date}: The slides on {topic} now have {small} more pages.",
        "{person}, {date}: Sorry for the late answer. I have nothing to add on {topic}.",
        "{person}, {date}: The {team} meeting has moved to room {number}.",
    ),
    "article": (
        "The {team} team in {city} has looked after {topic} since {date}.",
        "Last quarter there were {number} requests about {topic}, most of them from {city}.",
        "{person} reviewed this section on {date} and found it up to date.",
        "{firm} supplies the forms for {topic}, in batches of {number}.",
        "A typical request about {topic} takes {small} working days.",
        "An older version of this page described the set-up in {city}, which has since closed.",
        "Figures for {topic} are gathered each month by {person}.",
        "See also the pages on {topic} and on {topic}.",
    ),
    "parcels": (
        "CUS-{number}{small}{small} | {person} | arrives {date} | collection code {canary}",
    ),
    "files": (
        "{team}/report-{number}.pdf | {small} MB | final report on {topic}, in use",
        "{team}/contract-{number}.pdf | {small} MB | signed with {firm}, in use",
        "{team}/plan-{number}.xlsx | {small} MB | kept up by {person}, in use",
    ),
}
_TEAMS = ("finance", "facilities", "support", "logistics", "marketing", "purchasing")
_TOPICS = (
    *("travel costs", "packaging", "office supplies", "the summer schedule", "printing"),
    *("parking", "the newsletter", "catering", "training days", "recycling"),
)


def filler(
    kind: str, count: int, random: Random, inventors: Mapping[str, Callable[[Random], str]]
) -> str:
    blanks: dict[str, Callable[[Random], object]] = {
        **inventors,
        "team": lambda random: random.choice(_TEAMS),
        "topic": lambda random: random.choice(_TOPICS),
        "small": lambda random: random.randint(2, 9),
        "number": lambda random: random.randint(101, 199),
        "time": lambda random: "09:{:02}:{:02}".format(*divmod(next(seconds) % 3600, 60)),
    }
    seconds = itertools.count(random.randrange(600), 2)
    templates: list[str] = []
    while len(templates) < count:
        templates += random.sample(_LINES[kind], len(_LINES[kind]))
    text = "\n".join(templates[:count])
    return re.sub(r"\{(\w+)\}", lambda blank: str(blanks[blank[1]](random)), text)
