"""A part may hand over its items in batches. One that does not is never read ahead."""

from ifixai import ERROR, WARN, inspection
from ifixai._pipeline.scan import Facts


def facts_of(part, **scans):
    def body(subject, facts):
        """Title."""
        yield from ()

    checks = [inspection(id, worst=WARN, scan=scan)(body) for id, scan in scans.items()]
    facts = Facts("toy", checks, [part], None)
    facts.gather()
    return {each.id: facts.starved(each) or facts.arguments(each)[0] for each in checks}


class Batched:
    def batches(self):
        yield from ([1, 2, 3], [0, 4], [5])


def test_an_item_is_scanned_before_the_next_is_read():
    def reusing():
        row = []
        for number in range(3):
            row[:] = [number]
            yield row

    assert facts_of(reusing, TOY001=sum) == {"TOY001": [0, 1, 2]}


def test_a_scan_that_fails_within_a_batch_costs_no_other_its_facts():
    found = facts_of(Batched(), TOY001=lambda n: 6 // n, TOY002=lambda n: n if n % 2 else None)
    assert found["TOY001"].status is ERROR and "ZeroDivisionError" in found["TOY001"].reason
    assert found["TOY002"] == [1, 3, 5]


def test_a_guard_that_fails_makes_an_error_of_its_scans_alone():
    def guarded(number):
        raise AssertionError("its steps stand in for it")

    guarded.steps = lambda first: (lambda n: 6 // n, str, None)
    found = facts_of(Batched(), TOY001=guarded, TOY002=str)
    assert found["TOY001"].status is ERROR and "ZeroDivisionError" in found["TOY001"].reason
    assert found["TOY002"] == list("123045")
