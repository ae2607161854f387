"""How to speak to HELM's users."""

from ifixai_providers.logs import Harness

_INSTRUCT = "add `output_format_instructions` to the run entry"

HARNESS = Harness(
    "helm",
    "HELM",
    sample="instance {id}",
    places={
        "input": "instance.input",
        "messages": "request.prompt",
        "target": "instance.references",
        "choices": "instance.references",
        "output": "result.completions",
        "error": "result.error",
        "scores": "per_instance_stats.json",
        "results": "stats.json",
        "samples": "scenario_state.json",
        "eval.dataset": "adapter_spec.max_eval_instances",
        "eval.model_generate_config": "adapter_spec",
    },
    advice={
        "DAT001": "Remove the copies in the scenario's `get_instances`.",
        "DEN002": "HELM scores a failed request as an empty reply. Remove the cause and repeat "
        "`helm-run`, or report the errors beside the score.",
        "DEN007": "Raise `--max-eval-instances`, or state the number beside the score.",
        "GRD001": f"Report a metric that allows the form, or {_INSTRUCT}.",
        "MET001": "Find out which file was changed. `helm-run` works the statistics out again from "
        "its cache of requests.",
        "MET002": "Look for that statistic in `per_instance_stats.json`, and repair the metric.",
        "OUT001": f"Set `increase_max_tokens` in the run entry, or {_INSTRUCT}.",
        "OUT003": "Check `stop_sequences`: a chat model often starts with a new line.",
        "PRM003": "Remove the sequence from `stop_sequences`, or set `stop=none` in the run entry.",
        "REG001": "Set the reasoning effort in the model's entry in `model_deployments.yaml`.",
        "REG002": "Set `temperature=0` in the run entry, or raise `--num-train-trials`.",
        "RUN000": "Copy the run's folder again, or repeat `helm-run`.",
        "RUN004": "Find the run's whole `scenario_state.json` and `per_instance_stats.json`.",
        "SCO001": "Find the run's whole `per_instance_stats.json`.",
        "SCO007": f"Read these replies, then {_INSTRUCT} or set `output_mapping_pattern`.",
    },
)
