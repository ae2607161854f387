import asyncio
import inspect
import multiprocessing
import pickle
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import make_dataclass
from datetime import date
from enum import Enum
from pathlib import Path
from uuid import UUID

import pydantic
import pytest

from ix import IXError
from ix.gate import ApprovalRequired, Denied, Guard, Refused
from tests.support.gate import SEND_MAIL, Site, Wire


@pytest.fixture
def site(tmp_path):
    return Site(tmp_path)


@pytest.fixture
def guard(site):
    with Guard(site.contract, state=site.state, cwd="/repo") as guard:
        yield guard


def arguments_on_record(site):
    blobs = [record["blobs"]["arguments"] for record in site.records("decision")]
    return [(site.state / "blobs" / digest).read_text() for digest in blobs]


@pytest.mark.parametrize("is_async", [False, True])
def test_decisions_approvals_and_receipts_are_the_gates(site, guard, is_async):
    paid = []

    def plain(amount):
        """Pay."""
        paid.append(amount)
        return "paid"

    async def awaited(amount):
        """Pay."""
        return plain(amount)

    tool = guard.tool(awaited if is_async else plain, name="pay")
    pay = (lambda amount: asyncio.run(tool(amount))) if is_async else tool
    assert (inspect.iscoroutinefunction(tool), tool.__doc__) == (is_async, "Pay.")
    assert list(inspect.signature(tool).parameters) == ["amount"]

    with pytest.raises(Denied, match=r"^The contract denies.*line 11 \(Spending limit\)"):
        pay(900)
    with pytest.raises(ApprovalRequired) as held:
        pay(250)
    assert pickle.loads(pickle.dumps(held.value)).request == site.approve()
    assert pay(250) == "paid"
    with pytest.raises(ApprovalRequired):
        pay(250)
    assert paid == [250]
    assert "1 allow, 1 deny, 2 approval" in site.verify().out
    assert len(site.records("outcome")) == 1


def test_a_guard_and_a_gate_share_a_history_even_when_the_tool_raises(site, guard):
    @guard.tool(name="mcp__fs__read")
    def read(path):
        raise FileNotFoundError(path)

    with pytest.raises(FileNotFoundError):
        read(Path(".env"))
    assert site.records("outcome")[0]["body"]["error"] is True
    assert Wire(site).verdict(*SEND_MAIL) == "deny"


def test_a_cancelled_call_has_an_outcome(site, guard):
    @guard.tool
    async def pay(amount):
        raise asyncio.CancelledError

    with pytest.raises(asyncio.CancelledError):
        asyncio.run(pay(1))
    assert site.records("outcome")[0]["body"]["error"] is True


def test_arguments_are_judged_by_name_with_their_defaults(site, guard):
    class Till:
        @guard.tool(ignore=["session"])
        def pay(self, session, amount=900, *notes, **extra):
            return self

    with pytest.raises(Denied):
        Till().pay(object())
    assert isinstance(Till().pay(object(), 5, "a", memo=("b",)), Till)
    assert arguments_on_record(site) == [
        '{"amount":900,"notes":[]}',
        '{"amount":5,"memo":["b"],"notes":["a"]}',
    ]


@pytest.mark.parametrize(
    "extra",
    [
        {"memo": object()},
        {"memo": iter([])},
        {"memo": pydantic.SecretStr("x")},
        {"memo": float("nan")},
        {"memo": {1: 1, "1": 2}},
        {"amount": 5},
    ],
)
def test_arguments_that_cannot_be_judged_are_denied(site, guard, extra):
    pay = guard.tool(lambda amount, /, **extra: "paid", name="pay")
    with pytest.raises(Denied, match="cannot be judged"):
        pay(5, **extra)
    assert site.verify().status == 0


def test_threads_keep_to_a_limit(site, guard):
    @guard.tool
    def pay(amount):
        return 1

    def attempt(_):
        with suppress(Refused):
            return pay(5)
        return 0

    with ThreadPoolExecutor(8) as pool:
        assert sum(pool.map(attempt, range(64))) == 2
    assert site.verify().status == 0


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_forked_workers_keep_the_manifest_whole(site, guard):
    @guard.tool
    def bash(command):
        return command

    def work():
        for _ in range(50):
            bash("ls")

    workers = [multiprocessing.get_context("fork").Process(target=work) for _ in range(3)]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()
    assert "150 allow" in site.verify().out


def test_a_closed_guard_denies(guard):
    pay = guard.tool(lambda amount: "paid", name="pay")
    guard.close()
    with pytest.raises(Denied, match="receipt"):
        pay(5)


def test_a_contract_with_history_needs_state(site):
    with pytest.raises(IXError, match="state directory"):
        Guard(site.contract)


def test_typed_arguments_are_judged_as_the_json_they_were_built_from(site, guard):
    Unit, Due = Enum("Unit", {"EURO": "eur"}), make_dataclass("Due", [("on", date)])

    class Order(pydantic.BaseModel):
        id: UUID
        unit: Unit = pydantic.Field(exclude=True)
        due: Due

    order = Order(id=UUID(int=1), unit="eur", due={"on": "2030-01-02"})
    assert guard.tool(lambda amount, order: order, name="pay")(5, order) is order
    assert arguments_on_record(site) == [
        f'{{"amount":5,"order":{{"due":{{"on":"2030-01-02"}},"id":"{order.id}","unit":"eur"}}}}'
    ]


@pytest.mark.parametrize("ignored", ["token", "extra"])
def test_keyword_arguments_can_be_left_out(site, guard, ignored):
    guard.tool(lambda amount, **extra: "paid", name="pay", ignore=[ignored])(5, token="t")
    assert arguments_on_record(site) == ['{"amount":5}']


def test_slips_in_wrapping_are_named(guard):
    with pytest.raises(IXError, match="'tokn', which is not a parameter"):
        guard.tool(lambda token: 1, name="pay", ignore=["tokn"])
    with pytest.raises(IXError, match="name='pay'"):
        guard.tool("pay")
