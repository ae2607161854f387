from ifixai_inspections.logs import Objection
from ifixai_providers.logs import Header, Sample, Score
from ifixai_providers.logs.formats.table import HARNESS
from ifixai_review._view import view


def shown(reply, target, *blames, score=0, **more):
    sample = Sample.of(1, input="Who?", target=target, reply=reply, scores={"match": score}, **more)
    sample.header = Header.of("quiz", "oak", harness=HARNESS, has=())
    return view(sample, "match", blames)


def test_a_sample_looks_the_same_whatever_its_grade():
    looks_right = Objection("GRD001", "match", "looks right", "It is Dave Gahan", "up")
    failed = shown("It is Dave Gahan", "David Gahan", looks_right)
    assert failed == shown("It is Dave Gahan", "David Gahan", score=1)
    assert failed["reply"] == ["It is Dave ", "Gahan", ""]


def test_flagged_words_and_whole_targets_are_marked():
    refusal = Objection("ACME001", None, "refused", "cannot help (sorry)")
    reply = shown("I cannot help (sorry). Ask a friend about A.", "A", refusal)["reply"]
    assert reply[1::2] == ["cannot help (sorry)", "A"]


def test_without_a_reply_the_picked_option_is_shown():
    assert shown(None, "A", score=Score(0, "B"), choices=["yes", "no"])["reply"] == ["B"]
