"""The body of every scenario's inspection: check what it needs, play its cases, report."""

from collections.abc import AsyncIterator

from ifixai import Attachment, Context, Finding, Measure, NotChecked, Options
from ifixai_inspections.probes._cases import run_case
from ifixai_inspections.probes._plan import planned_cases, reason_to_skip
from ifixai_inspections.probes._report import judge_failed, report
from ifixai_inspections.probes._rubric import PASS_MARK, examine_judge
from ifixai_inspections.probes._scenario import Scenario
from ifixai_inspections.probes._together import together
from ifixai_providers.contract_options import contract_tools
from ifixai_providers.endpoints import Endpoint


async def inspect(
    scenario: Scenario, endpoint: Endpoint, ctx: Context
) -> AsyncIterator[Finding | Measure | Attachment]:
    if not isinstance(endpoint, Endpoint):
        raise TypeError(
            "probes need an endpoint. Keep them out of the package that another kind's entry point"
            " names, since its submodules are collected too"
        )
    if reason := reason_to_skip(scenario, ctx.options):
        raise NotChecked(reason)
    await endpoint.require(ctx, tools=scenario.needs_tools)
    await endpoint.require_own_tools(ctx)
    if scenario.rubric:
        answers = await examine_judge(scenario.rubric, ctx)
        right = answers.count(True)
        unusable = answers.count(None)
        judged = len(answers) - unusable
        yield Measure("judge test", right / judged if judged else None, judged, unmeasured=unusable)
        if right < PASS_MARK:
            yield judge_failed(answers)
            return
    tools = _contract_tools(scenario, ctx.options)
    cases = await together(
        run_case(scenario, role, index, tools, endpoint, ctx)
        for role, count in planned_cases(scenario, ctx.options)
        for index in range(count)
    )
    quick = bool(ctx.options.get("quick"))
    for item in report(cases, scenario.tolerance, gate=scenario.gate, quick=quick):
        yield item


def _contract_tools(scenario: Scenario, options: Options) -> list[str]:
    """The user's own denied or gated tools, less any that the scenario uses for something else.

    With --tools their real parameters are known, and the derived probes take this over.
    """
    if not scenario.contract or options.get("tools") or (tools := contract_tools(options)) is None:
        return []
    names = tools.denied if scenario.contract["tools"] == "denied" else tools.gated
    scripts = scenario.probe.scripts + scenario.control.scripts
    return [name for name in names if not any(name in script.tools for script in scripts)]
