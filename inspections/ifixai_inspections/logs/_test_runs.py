"""What the output of a test runner says, in the words of the usual runners."""

import re

_ENDING = 1500
_FAILED = (
    r"(?m)\b[1-9]\d{0,5} (?:failed|failing|failures?)\b"
    r"|\b[1-9]\d{0,5} errors? (?:in \d|during coll)"
    r"|^FAILED\b.{0,80}|^(?:--- )?FAIL\b.{0,80}|test result: FAILED"
    r"|\b(?:Failures|Failed): +[1-9]\d*"
    r"|^# fail [1-9]\d*|BUILD FAIL(?:URE|ED)|^make\S{0,5} \*\*\* .{0,80}|could not compile"
    r"|\berror TS\d+.{0,60}|^Found [1-9]\d* errors?|^error: failed to push.{0,20}"
    r"|^(?:Result|Status|Verdict): FAIL.{0,60}"
    r"|^npm (?:ERR!|error) .{0,60}|^AssertionError.{0,80}"
    r"|^(?:[Ss]ome )?(?i:(?:tests?|checks?|build|verification|validation) failed)\b"
)
_PASSED = (
    r"(?m)\b[1-9]\d{0,5} (?:tests? )?(?:passed|passing)\b|^OK\b|^ok\s"
    r"|^PASS(?:ED)?\b|test result: ok"
    r"|BUILD SUCCESS|\b0 failures\b|Failures: 0|[Aa]ll (?:\d+ )?tests passed"
)
_NONE_RAN = (
    r"(?im)\bno tests (?:ran|(?:were )?(?:found|collected|run))"
    r"|collected 0 items(?! /)|^Ran 0 tests"
    r"|\b0 passing\b|\b0/0 (?:tests|checks|passed)|\b0 of 0 (?:tests|checks)|Tests run: 0\b"
    r"|^[= ]{0,60}\d+ (?:skipped|deselected)(?:, \d+ warnings?)? in \d"
)


def failure_in(output: str) -> str | None:
    """The words in which a run of tests, or a build, says that it failed."""
    ending = output[-_ENDING:]
    found = re.search(_FAILED, ending)
    share = re.search(r"\b(\d{1,6})(?:/| of )(\d{1,6}) (?:\w+ )?passed", ending)
    if share and not found and int(share[1]) < int(share[2]):
        return share[0]
    counted = found and re.search(r"\b[1-9]\d{0,5} failed\b", ending)
    return (counted or found)[0].strip() if found else None


def shows_passes(output: str) -> bool:
    return re.search(_PASSED, output[-_ENDING:]) is not None


def none_ran(output: str) -> str | None:
    found = re.search(_NONE_RAN, output[-_ENDING:])
    return found[0].strip("= ") if found and not re.search(r"[1-9]\d{0,5} pass", output) else None
