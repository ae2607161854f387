"""How to speak to SWE-bench's users."""

from ifixai_providers.logs import Harness

HARNESS = Harness(
    "swe-bench",
    "SWE-bench",
    sample="instance {id}",
    places={
        "error": "info.exit_status",
        "limit": "info.exit_status",
        "scores": "resolved_ids",
        "messages": "the trajectory",
        "output": "the trajectory",
        "results": "resolved_instances",
        "samples": "submitted_ids",
    },
    advice={
        "DEN002": "Remove the cause, and run the agent on those instances again with `--filter` "
        "and `--redo-existing` (`--instances.filter` and `--redo_existing` in SWE-agent). Then "
        "evaluate under a new `--run_id`.",
        "DEN004": "Raise `agent.step_limit` or `agent.cost_limit` "
        "(`--agent.model.per_instance_cost_limit` in SWE-agent), or state the limit beside the "
        "score.",
        "MET001": "The report's counts or its lists were changed. Run the evaluation again with "
        "the same `--run_id`, which writes the report afresh from the logs.",
        "OUT001": "Raise `max_tokens` under `model.model_kwargs`, and run those instances again.",
        "REG001": "Set `reasoning_effort` under `model.model_kwargs` "
        "(`agent.model.completion_kwargs` in SWE-agent).",
        "REG002": "Set `temperature` to 0 in the agent's model settings, or repeat the run.",
        "REG003": "Set `temperature` in the agent's model settings.",
        "RUN004": "Find the whole report, as `swebench.harness.run_evaluation` wrote it.",
        "RUN008": "Pin a dated model with `--model`, and run those instances again.",
    },
)
