import asyncio
import json
import threading
from types import SimpleNamespace

import pytest

from ix import ContractError, IXError
from ix.gate import ApprovalRequired, Denied, Guard
from ix.gate.receipts import read_receipts
from tests.support.gate import (
    PAY_250,
    READ_SECRET,
    SEND_MAIL,
    Site,
    checked,
    contract,
    decision,
    ix,
)


@pytest.fixture
def site(tmp_path):
    return Site(tmp_path)


def limited(tmp_path, condition):
    return Site(tmp_path, f"allow *\ndeny pay when {condition}")


def test_history_belongs_to_a_session_and_survives_a_restart(site):
    with site.guard() as guard:
        assert checked(guard.session("a", user="ann"), *READ_SECRET) == "allow"
    with site.guard() as guard:
        callers = guard.session("a"), guard.session("b", user="ann"), guard
        assert [checked(each, *SEND_MAIL) for each in callers] == ["deny", "allow", "allow"]
    named = [(each.session, each.user) for each in read_receipts(site.state).receipts]
    assert named == [("a", "ann"), ("a", None), ("b", "ann"), (None, None)]
    assert site.verify().status == 0
    flags = [["--session", "a"], ["--user", "a"]]
    assert [site.decide(*SEND_MAIL, "--state", site.state, *f).status for f in flags] == [3, 0]


def test_an_approval_is_spent_only_by_its_own_session_and_user(site):
    with site.guard() as guard:
        pay = guard.tool(lambda ctx, amount: "paid", name="pay", ignore=["ctx"])
        with guard.session("s", user="ann"), pytest.raises(ApprovalRequired):
            pay("ann's", 250)
        assert site.pending()[0][4:] == ["s", "ann"]
        site.approve()
        for other in (guard.session("s", user="bob"), guard.session("t", user="ann")):
            with other, pytest.raises(ApprovalRequired):
                pay("another's", 250)
        assert checked(guard, *PAY_250) == "approval"
        with guard.session("s", user="ann"):
            assert pay("ann's", 250) == "paid"
    assert site.verify().status == 0


def test_a_request_cannot_be_shown_as_another_users(site):
    with site.guard() as guard:
        checked(guard.session("s", user="intern"), *PAY_250)
    (file,) = (site.state / "pending").iterdir()
    file.write_text(file.read_text().replace("intern", "boss"))
    done = ix("approve", file.stem, "--state", site.state, "--key", site.key, "--yes")
    assert (done.status, "was changed" in done.err) == (2, True)


def test_an_approval_that_anyone_could_spend_is_warned_of(site, capsys):
    with site.guard() as guard, pytest.raises(ApprovalRequired):
        guard.tool(lambda ctx, amount: 1, name="pay", ignore=["ctx"])(None, 250)
    assert "any caller can spend" in capsys.readouterr().err


@pytest.mark.parametrize(
    "context",
    [
        lambda name, step: {"user": name, "request_id": step},
        lambda name, step: SimpleNamespace(deps=SimpleNamespace(user_id=name), run_step=step),
        lambda name, step: {"configurable": {"user": SimpleNamespace(id=name, seen=step)}},
    ],
)
def test_without_a_session_the_user_in_a_context_keeps_approvals_apart(site, context, capsys):
    def pay(name, step):
        with site.guard() as guard:
            tool = guard.tool(lambda ctx, amount: "paid", name="pay", ignore=["ctx"])
            return tool(context(name, step), 250)

    with pytest.raises(ApprovalRequired) as first:
        pay("annabel", 1)
    site.approve()
    with pytest.raises(ApprovalRequired) as second:
        pay("bob", 2)
    assert first.value.request != second.value.request
    assert pay("annabel", 3) == "paid"
    assert site.verify().status == 0
    assert not [p for p in site.state.rglob("*") if p.is_file() and b"annabel" in p.read_bytes()]
    assert "any caller" not in capsys.readouterr().err


def test_a_context_that_names_nobody_may_change_between_hold_and_repeat(site):
    with site.guard() as guard:
        pay = guard.tool(lambda ctx, amount: "paid", name="pay", ignore=["ctx"])
        with pytest.raises(ApprovalRequired):
            pay({"request_id": 1}, 250)
        site.approve()
        assert pay({"request_id": 2}, 250) == "paid"


def test_tasks_keep_their_own_sessions(site):
    async def converse(guard, name, reads):
        with guard.session(name):
            if reads:
                checked(guard, *READ_SECRET)
            await asyncio.sleep(0)
            return guard.current_session, checked(guard, *SEND_MAIL)

    async def both(guard):
        return await asyncio.gather(converse(guard, "a", True), converse(guard, "b", False))

    with site.guard() as guard:
        assert asyncio.run(both(guard)) == [("a", "deny"), ("b", "allow")]
        assert guard.current_session is None


def test_a_thread_that_left_its_session_is_warned_of(site, capsys):
    with site.guard() as guard, guard.session("a"):
        thread = threading.Thread(target=checked, args=(guard, *SEND_MAIL))
        thread.start()
        thread.join()
    assert "outside the session" in capsys.readouterr().err


@pytest.mark.parametrize("name", ["", " a", "a\n", "a\u200b", None, 7, "x" * 1025])
def test_a_session_needs_a_readable_name(site, name):
    with site.guard() as guard, pytest.raises(IXError, match="cannot name a session"):
        guard.session(name)


def test_rules_read_the_user_and_fail_closed_without_one(tmp_path):
    site = Site(tmp_path, 'allow *\ndeny pay when user != "ann"\ndeny t when session == null')
    guard = Guard(site.contract)
    callers = guard.session("s", "ann"), guard.session("s", "bob"), guard
    assert [checked(each, "pay") for each in callers] == ["allow", "deny", "deny"]
    assert [checked(each, "t") for each in callers] == ["allow", "allow", "deny"]


def test_a_contracts_own_user_keeps_its_meaning(tmp_path):
    site = Site(tmp_path, 'let user = "ann"\nallow t when args.name == user')
    assert checked(Guard(site.contract).session("s", "bob"), "t", {"name": "ann"}) == "allow"
    with pytest.raises(ContractError, match="set once"):
        contract('let user = "a"\nlet user = "b"\nallow t when user == "a"')


@pytest.mark.parametrize(
    ("scope", "verdicts"),
    [("session", "deny allow allow"), ("user", "deny deny allow"), ("all", "deny deny deny")],
)
@pytest.mark.parametrize(
    "question",
    [
        'count("pay", scope=S) > 0',
        'last("pay", scope=S)',
        'called("pay", prev.args.n == args.n, scope=S)',
        'sum("pay", prev.args.n, scope=S) > 0',
    ],
)
def test_scopes(tmp_path, question, scope, verdicts):
    site = limited(tmp_path, question.replace("S", f'"{scope}"'))
    with site.guard() as guard:
        callers = [("a", "ann"), ("a", "ann"), ("b", "ann"), ("c", "bob")]
        found = [checked(guard.session(*each), "pay", {"n": 1}) for each in callers]
    assert found == ["allow", *verdicts.split()]
    assert site.verify().status == 0


@pytest.mark.parametrize("test", ["", ", prev.args.to == args.to"])
def test_at_most_500_a_day(tmp_path, clock, test):
    total = f'sum("pay", prev.args.amount{test}, scope="all", window="1d")'
    site = limited(tmp_path, f"{total} + args.amount > 500")
    steps = [(0, 300), (12, 201), (0, 200), (11, 1), (2, 301), (0, 300), (-48, 1), (96, 500)]
    found = []
    for hours, amount in steps:
        clock(hours * 3600)
        with site.guard() as guard:
            found.append(checked(guard.session(f"s{hours}"), "pay", {"amount": amount, "to": "x"}))
    assert found == ["allow", "deny", "allow", "deny", "deny", "allow", "deny", "allow"]
    clock(1e7)
    assert site.verify().status == 0


def test_an_error_leaves_the_window_with_its_call(tmp_path, clock):
    site = limited(tmp_path, 'sum("tip", prev.args.n, window="1h") > 5')
    with site.guard() as guard:
        checked(guard, "tip", {"n": "1"})
        with pytest.raises(Denied, match=r"prev.args.n in sum\(\) must be a number, not text"):
            guard.check("pay")
        clock(3601)
        assert checked(guard, "pay") == "allow"


def test_amounts_add_up_as_they_are_written():
    earlier = [("t", {"n": 0.1})] * 3 + [("t", {"n": 1e20}), ("t", {"n": -1e20})]
    assert decision('allow t when sum("t", prev.args.n) == 0.3', earlier=earlier).verdict == "allow"


@pytest.mark.parametrize(
    ("condition", "words"),
    [
        ('count("t", window=5) > 1', "length of time"),
        ('count("t", window="0s") > 1', "length of time"),
        ('count("t", window=args.w) > 1', "length of time"),
        ('count("t", scope="everyone") > 1', "scope= must be"),
        ('count("t", per="user") > 1', "no argument 'per'"),
        ('count("t", scope="all", scope="user") > 1', "twice"),
        ('len(args, scope="all") > 1', "named argument"),
        ('sum("t") > 1', "prev.args.amount"),
        ('called("t", changed())', "cannot be used inside"),
    ],
)
def test_mistakes(condition, words):
    with pytest.raises(ContractError, match=words):
        contract(f"deny t when {condition}")


def test_a_run_with_a_window_replays_from_its_bundle(tmp_path, clock):
    rule = 'deny tool.echo when called("tool.echo", scope="all", window="1m")'
    site = Site(tmp_path, f'allow *\n{rule}\ncall tool.echo with text = "a"')
    with site.guard() as guard:
        checked(guard.session("s", "ann"), "tool.echo")
    for name, status in (("early", 2), ("late", 0)):
        out = tmp_path / name
        assert ix("evidence", site.contract, "--state", site.state, "--out", out).status == status
        clock(61)
        assert ix("verify", out).status == 0


def test_a_history_file_can_name_sessions(site):
    history = site.folder / "history.jsonl"
    history.write_text(json.dumps({"tool": READ_SECRET[0], "args": READ_SECRET[1], "session": "a"}))
    statuses = [site.decide(*SEND_MAIL, "--history", history, "--session", s).status for s in "ab"]
    assert statuses == [3, 0]


@pytest.mark.parametrize("args", ["{", "[1]", '{"a": 1, "a": 2}', {"a": object()}, [1]])
def test_check_denies_and_records_what_it_cannot_judge(site, args):
    with site.guard() as guard, pytest.raises(Denied, match="cannot be judged"):
        guard.check("bash", args)
    assert "1 deny" in site.verify().out


def test_check_takes_json_text_and_signs_one_outcome(site):
    with site.guard() as guard:
        permit = guard.check("pay", '{"amount": 5}')
        permit.finish("no funds", is_error=True)
        permit.finish("again")
        guard.check("pay", {"amount": 5}, outcome=False).finish("unseen")
    assert permit.decision["decision"] == "allow"
    assert [each.outcome for each in read_receipts(site.state).receipts] == ["error", None]
    assert "no outcome" not in site.verify().out
