"""What each check says of each shared log. Run as a module, it rewrites log_results.txt.

A line holds a log, a check, its status, a digest of its messages, and its headline measures. No
text from the logs is kept, since some are other people's. Checks that end NOT_CHECKED have no line.
"""

from hashlib import sha256
from pathlib import Path

import ifixai
from tests.support import shared

SNAPSHOT = Path(__file__).with_name("log_results.txt")


def results():
    folder = shared("logs")
    logs = [p for p in sorted(folder.rglob("*")) if p.suffix in (".eval", ".json")]
    run = ifixai.audit([log for log in logs if log.name != "expected.json"], ignore=["XRN"])
    passed = {subject.name: [] for subject in run.subjects}
    lines = []
    for result in run.results:
        (name,) = result.subjects
        if result.status is ifixai.PASS:
            passed[name].append(result.inspection)
        if result.status.rank > ifixai.PASS.rank or any(m.headline for m in result.measures):
            lines.append(f"{Path(name).relative_to(folder)} {described(result)}".rstrip())
    lines += [f"{Path(n).relative_to(folder)} PASS {' '.join(ids)}" for n, ids in passed.items()]
    return sorted(line.rstrip() for line in lines)


def described(result):
    messages = "\n".join(finding.message for finding in result.findings)
    digest = sha256(messages.encode(errors="replace")).hexdigest()[:6] if messages else "-"
    ranges = [
        "/".join("-" if number is None else f"{number:.4g}" for number in (m.low, m.value, m.high))
        for m in result.measures
        if m.headline
    ]
    return " ".join([result.inspection, result.status, digest, *ranges])


if __name__ == "__main__":
    SNAPSHOT.write_text("\n".join(results()) + "\n")
