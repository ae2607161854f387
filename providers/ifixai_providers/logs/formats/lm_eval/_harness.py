"""How to speak to lm-eval's users."""

from ifixai_providers.logs import Harness

from ._aggregations import AGGREGATIONS

_SAMPLES = "Find the run's whole `samples_*.jsonl` files, or run it again with `--log_samples`."
_FILTER = "Read these replies. Change the task's `filter_list`, or ask for one form in the prompt."
_LEAK = "Draw examples from another `fewshot_split`, and keep the answer out of `doc_to_text`."

HARNESS = Harness(
    "lm-eval",
    "lm-evaluation-harness",
    sample="doc_id {id}",
    places={
        "input": "arguments",
        "messages": "arguments",
        "choices": "arguments",
        "target": "target",
        "output": "resps",
        "scores": "filtered_resps",
        "results": "results",
        "samples": "samples_*.jsonl",
        "eval.dataset": "n-samples",
        "eval.model_generate_config": "generation_kwargs",
    },
    metrics=AGGREGATIONS,
    advice={
        "DAT001": "Remove the copies in the task's `process_docs`.",
        "DAT003": _LEAK,
        "DAT004": "Shuffle the options of each question in the task's `process_docs`.",
        "DEN007": "Run without `--limit` or `--samples`, or state the number beside the score.",
        "GRD001": f"{_FILTER} `exact_match` also takes `ignore_case` and `regexes_to_ignore`.",
        "GRD002": "Make the task's `filter_list` take the final answer, and run it again.",
        "KEY001": "Make `doc_to_target` give an index into `doc_to_choice`, or one of its items.",
        "KEY004": "Look at a prompt with `--write_out`. Try `--num_fewshot`, or for a chat model "
        "`--apply_chat_template`.",
        "MET001": "Find out which file was changed, and whether both come from one run. lm-eval "
        "cannot score saved samples again, but `--use_cache` makes a second run cheap.",
        "MET002": "Find the samples whose score is not finite. Add a `filter_list` that extracts "
        "the answer, or make `process_results` handle a reply that it cannot read.",
        "OUT003": "Check `until` in `generation_kwargs`, `--apply_chat_template`, and the "
        "server's log: lm-eval can record a failed request as an empty reply.",
        "PRM001": "Match the fields in `doc_to_text` to the dataset's, and check with "
        "`--write_out`.",
        "PRM002": _LEAK,
        "PRM003": "Remove that sequence from `until`, in the task or with `--gen_kwargs`.",
        "PRM004": "Check `--apply_chat_template` and the task's `until`, and run it again.",
        "REG001": "Set `reasoning_effort` in `--gen_kwargs`.",
        "REG002": "Pass `--gen_kwargs temperature=0`, or set `--seed`.",
        "REG003": "Set `temperature` and `max_gen_toks` in `--gen_kwargs`.",
        "RUN000": "Copy the file again. If the run was killed while writing, run it again.",
        "RUN003": "Do not join the samples files of several runs.",
        "RUN004": _SAMPLES,
        "SCO001": f"Some rows lack this metric or filter. {_SAMPLES}",
        "SCO002": "Add a `filter_list` that extracts the answer, or make the metric handle a "
        "reply that it cannot read.",
        "SCO007": f"{_FILTER} If they stop short, raise `max_gen_toks` in `--gen_kwargs`.",
    },
)
