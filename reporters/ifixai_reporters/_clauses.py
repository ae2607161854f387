"""Which results bear on which clauses of a framework."""

from collections.abc import Iterable
from typing import NamedTuple

from ifixai import NOT_CHECKED, Clause, Framework, Status
from ifixai_reporters._checks import Check

DISCLAIMER = (
    "These results are evidence relevant to each clause. "
    "What a clause requires, and whether this evidence is enough, is for a person to decide."
)


class Evidence(NamedTuple):
    """The checks that ran and bear on a clause, worst first, and the relevant ids that did not.

    A waiver is the user's own decision, so a clause shows what was found.
    """

    clause: Clause
    checks: list[Check]
    absent: list[str]

    @property
    def status(self) -> Status:
        return Status.worst(check.found for check in self.checks)

    @property
    def summary(self) -> str:
        """The ids by status."""
        groups: dict[str, list[str]] = {}
        for check in self.checks:
            waived = " (waived)" if check.found is not check.status else ""
            groups.setdefault(check.found + waived, []).append(check.entry.id)
        said = [f"{status}: {', '.join(ids)}" for status, ids in groups.items()]
        if self.absent:
            said.append(f"{len(self.absent)} more not checked")
        return "; ".join(said)

    def remarks(self, verbose: bool) -> list[str]:
        """Why the checks are relevant, if asked, and always what the evidence does not cover."""
        ids: dict[str, list[str]] = {}
        for check in self.checks if verbose else ():
            ids.setdefault(self.clause.inspections[check.entry.id], []).append(check.entry.id)
        reasons = [f"{', '.join(group)}: {why}" for why, group in ids.items() if why]
        return [*reasons, self.clause.note] if self.clause.note else reasons


class Coverage(NamedTuple):
    framework: Framework
    clauses: list[Evidence]

    @property
    def title(self) -> str:
        title, edition = self.framework.title, self.framework.edition
        return title if edition in title else f"{title} ({edition})"

    @property
    def with_evidence(self) -> list[Evidence]:
        return [evidence for evidence in self.clauses if evidence.checks]

    @property
    def without_evidence(self) -> list[Clause]:
        return [evidence.clause for evidence in self.clauses if not evidence.checks]


def coverage(frameworks: Iterable[Framework], checks: Iterable[Check]) -> list[Coverage]:
    ran = {check.entry.id: check for check in checks if check.found is not NOT_CHECKED}
    return [Coverage(f, [_evidence(clause, ran) for clause in f.clauses]) for f in frameworks]


def _evidence(clause: Clause, ran: dict[str, Check]) -> Evidence:
    checks = [ran[id] for id in clause.inspections if id in ran]
    checks.sort(key=lambda check: (-check.found.rank, check.entry.id))
    return Evidence(clause, checks, [id for id in clause.inspections if id not in ran])
