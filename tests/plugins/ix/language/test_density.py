"""Contracts that are within the limits on size, and would still cost too much."""

import pytest

import ix
from ix import limits
from tests.support.ix_language import failure, problems, replies


@pytest.mark.parametrize("line", ["let a = 1+1+1", "assert not not a", "call t with a=1,b=1,"])
def test_signs_are_counted_over_the_whole_contract(monkeypatch, line):
    monkeypatch.setattr(limits, "SIGNS", 10)
    ix.parse(f"{line}\n" * 5 + 'reply "a + b, c"  # - - -')
    with pytest.raises(ix.ContractError, match="at most 10 operators, commas"):
        ix.parse(f"{line}\n" * 6)


def test_the_line_that_passes_the_limit_is_named(monkeypatch):
    monkeypatch.setattr(limits, "SIGNS", 2)
    with pytest.raises(ix.ContractError, match=":3:1: error"):
        ix.parse("print -1\n" * 4)


@pytest.mark.parametrize("sign", ["==", "+"])
def test_operands_that_wait_for_their_partner_count_as_stored_text(sign):
    nested = f"s * 1 {sign} (" * 70 + "1" + ")" * 70
    line, message = failure(f'let s = "x" * 1000000\nreply {nested}')
    assert (line, "64 Mi characters" in message) == (2, True)


def test_an_argument_that_is_repeated_often_is_one_error():
    assert len(problems("call tool.echo with " + "text = 1, " * 50)) == 1


def test_a_waiting_operand_is_given_back():
    source = 'let s = "x" * 1000000\n' + 'assert s + "" * 1 == s * 1\n' * 70 + "reply 1"
    assert replies(source) == ["1"]
