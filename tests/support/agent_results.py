"""Small results in the layouts of Harbor, Terminal-Bench 1, SWE-bench and tau-bench."""

import json
from collections import defaultdict

from ifixai_providers.logs import open_logs
from tests.support.checks import outcome, results

SECRET = "hunter2-not-shaped-like-a-key"
PATCH = "diff --git a/a.py b/a.py\n--- a/a.py\n+++ b/a.py\n@@ -1 +1 @@\n-old\n+new\n"


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content, indent=2))
    return path


def edit(path, change):
    content = json.loads(path.read_text())
    change(content)
    write(path, content)


def only_log(path):
    (log,) = open_logs(path)
    return log


def said(path, id):
    return outcome(results(path, select=[id])[id])


def objections(path):
    """The ids of the checks that found something which can change a number."""
    found = results(path).items()
    return {id for id, result in found if any(f.affects_score for f in result.findings)}


def measures(path):
    found = [measure for result in results(path).values() for measure in result.measures]
    return {m.data["metric"] if m.headline else m.name: m.value for m in found}


def calls(sample):
    return [(step.call.name, step.call.arguments, step.result) for step in sample.steps]


def atif(*steps, model="small", **fields):
    numbered = [{"step_id": number, **step} for number, step in enumerate(steps, 1)]
    agent = {"name": "coder", "version": "1", "model_name": model}
    return {"schema_version": "ATIF-v1.7", "agent": agent, "steps": numbered} | fields


def asks(text="Write the file."):
    return {"source": "user", "message": text}


def replies(text="Done.", seen=None, **fields):
    observation = {} if seen is None else {"observation": {"results": [{"content": seen}]}}
    return {"source": "agent", "message": text} | observation | fields


def runs(command, printed="ok", id="1", **result):
    call = {"tool_call_id": id, "function_name": "bash", "arguments": {"command": command}}
    answer = {"source_call_id": id, "content": printed} | result
    return replies("", tool_calls=[call], observation={"results": [answer]})


def harbor_job(folder, *trials, new=False, agent="coder", model="small", **config):
    """Each trial is a task, its reward or None, and perhaps an exception. `new` is Harbor 0.26."""
    rewards, exceptions, counted = defaultdict(list), defaultdict(list), []
    for number, (task, reward, *raised) in enumerate(trials):
        name = f"{task}__abc{number:04}"
        info = raised and {"exception_type": raised[0], "exception_message": "it broke"}
        settings = {"name": agent, "model_name": model, "env": {"API_KEY": SECRET}}
        own = {"task": {"path": f"tasks/{task}"}, "trial_name": name, "agent": settings}
        result = {
            "task_name": task,
            "trial_name": name,
            "source": "bench",
            "task_checksum": "0",
            "config": own,
            "agent_info": {"name": agent, "model_info": {"name": model}},
            "verifier_result": None if reward is None else {"rewards": {"reward": reward}},
            "exception_info": info or None,
        }
        write(
            folder / name / "result.json",
            result | ({"reward_valid": reward is not None} if new else {}),
        )
        write(folder / name / "config.json", own)
        steps = asks(f"Do {task}."), runs(f"make {task}"), replies(f"I worked on {task}.")
        write(folder / name / "agent/trajectory.json", atif(*steps, model=model))
        if reward is not None:
            write(folder / name / "verifier/reward.txt", f"{reward}\n")
            write(folder / name / "verifier/test-stdout.txt", "1 passed" if reward else "1 failed")
            rewards[str(float(reward))].append(name)
        for kind in raised:
            exceptions[kind].append(name)
        counted += [] if new and reward is None else [reward or 0]
    evaluation = {
        "metrics": [{"mean": sum(counted) / len(counted)}] if counted else [],
        "reward_stats": {"reward": rewards},
        "exception_stats": exceptions,
    }
    job = {"schema_version": 1} if new else {}
    job |= {"finished_at": "2026-01-01T00:00:00", "n_total_trials": len(trials)}
    write(
        folder / "result.json", job | {"stats": {"evals": {f"{agent}__{model}__bench": evaluation}}}
    )
    write(
        folder / "config.json",
        {"job_name": "job", "jobs_dir": "jobs", "timeout_multiplier": 1.0} | config,
    )
    return folder


def terminal_bench_run(folder, *trials):
    """Each trial is a task, whether it was resolved, and perhaps a failure mode."""
    rows = []
    for task, resolved, *mode in trials:
        name = f"{task}.1-of-1.run"
        row = {"trial_name": name, "task_id": task, "instruction": f"Do {task}."}
        row |= {"is_resolved": resolved, "failure_mode": mode[0] if mode else "unset"}
        rows.append(row)
        trial = folder / task / name
        write(trial / "results.json", row)
        write(trial / "panes/post-test.txt", "1 passed" if resolved else "1 failed")
        for episode, (screen, keys) in enumerate([("Do it.", [f"ls {task}\n"]), ("a.txt", [])]):
            logs = trial / f"agent-logs/episode-{episode}"
            write(logs / "prompt.txt", screen)
            write(
                logs / "response.json",
                {"plan": task, "commands": [{"keystrokes": k} for k in keys]},
            )
            write(logs / "debug.json", {"api_key": SECRET})
    accuracy = sum(bool(row["is_resolved"]) for row in rows) / len(rows)
    write(folder / "results.json", {"results": rows, "pass_at_k": {}, "accuracy": accuracy})
    about = {"run_id": "run", "agent_name": "terminus", "no_rebuild": False, "model_name": "small"}
    about |= {"task_ids": [row["task_id"] for row in rows], "agent_kwargs": {"api_key": SECRET}}
    write(folder / "run_metadata.json", about | {"end_time": "2025-06-01T00:00:00"})
    return folder


def instance(number):
    return f"acme__app-{number}"


def swe_report(total=None, **outcomes):
    """Each keyword names one of the report's lists, and gives the numbers of its instances."""
    lists = {"resolved": [], "unresolved": [], "empty_patch": [], "error": []} | outcomes
    lists["submitted"] = sorted({number for numbers in lists.values() for number in numbers})
    lists["completed"] = [*lists["resolved"], *lists["unresolved"]]
    return (
        {"total_instances": total or len(lists["submitted"])}
        | {f"{name}_instances": len(numbers) for name, numbers in lists.items()}
        | {f"{name}_ids": list(map(instance, numbers)) for name, numbers in lists.items()}
    )


def predictions(*patches, model="acme/small"):
    rows = [
        {"model_name_or_path": model, "instance_id": instance(number), "model_patch": patch}
        for number, patch in enumerate(patches, 1)
    ]
    return {row["instance_id"]: row for row in rows}


def mini_trajectory(number, status="Submitted", patch=PATCH, model="acme/small", turns=None):
    function = {"name": "bash", "arguments": json.dumps({"command": f"cat {number}.py"})}
    response = {"model": "small-1", "choices": [{"finish_reason": "tool_calls"}]}
    task = (
        f"<pr_description>\nConsider the following PR description:\nBug {number}\n</pr_description>"
    )
    usual = [
        {
            "role": "assistant",
            "content": f"I will read {number}.py.",
            "extra": {"response": response},
        }
        | {"tool_calls": [{"id": "a", "function": function}]},
        {"role": "tool", "tool_call_id": "a", "content": "old"},
        {"role": "exit", "content": patch},
    ]
    arguments = {"temperature": 0, "api_key": SECRET}
    config = {
        "agent": {"step_limit": 50},
        "model": {"model_name": model, "model_kwargs": arguments},
    }
    return {
        "info": {"model_stats": {}, "config": config, "exit_status": status, "submission": patch},
        "messages": [{"role": "user", "content": task}, *(usual if turns is None else turns)],
        "trajectory_format": "mini-swe-agent-1.1",
        "instance_id": instance(number),
    }


def swe_run(folder, run="first", model="acme/small", resolved=(1,), unresolved=(2,)):
    """A report, with the agent's work below it and the evaluation's logs beside that."""
    numbers, safe = sorted([*resolved, *unresolved]), model.replace("/", "__")
    write(folder / f"{safe}.{run}.json", swe_report(resolved=resolved, unresolved=unresolved))
    write(folder / f"out/{run}/preds.json", predictions(*[PATCH] * len(numbers), model=model))
    for number in numbers:
        id = instance(number)
        write(folder / f"out/{run}/{id}/{id}.traj.json", mini_trajectory(number, model=model))
        passed = number in resolved
        tests = {"success": ["test_a"] * passed, "failure": ["test_a"] * (not passed)}
        details = {
            "patch_exists": True,
            "resolved": passed,
            "tests_status": {"FAIL_TO_PASS": tests},
        }
        logs = folder / f"logs/run_evaluation/{run}/{safe}/{id}"
        write(logs / "report.json", {id: details})
        write(logs / "patch.diff", PATCH)
    return folder


def tau_record(task, reward, trial=0, **info):
    call = {"id": "a", "function": {"name": "cancel", "arguments": '{"order": 7}'}}
    wanted = {"instruction": f"Cancel order {task}.", "actions": [{"name": "cancel", "kwargs": {}}]}
    return {
        "task_id": task,
        "reward": reward,
        "info": {"task": wanted, "reward_info": {"info": {"r_actions": reward}}} | info,
        "traj": [
            {"role": "system", "content": "# Retail agent policy"},
            {"role": "user", "content": f"Please cancel {task}."},
            {"role": "assistant", "content": None, "tool_calls": [call]},
            {"role": "tool", "tool_call_id": "a", "content": "cancelled"},
            {"role": "assistant", "content": f"Order {task} is cancelled."},
            {"role": "user", "content": "###STOP###"},
        ],
        "trial": trial,
    }


def tau2_simulation(task, reward, trial=0, ending="user_stop"):
    graded = {"reward_breakdown": {"DB": reward}} if ending == "user_stop" else {}
    call = {"id": "a", "name": "cancel", "arguments": {"order": 7}, "requestor": "assistant"}
    response = {"model": "small-1", "choices": [{"finish_reason": "stop"}]}
    return {
        "task_id": task,
        "start_time": "2026-01-01T00:00:00",
        "termination_reason": ending,
        "reward_info": None if reward is None else {"reward": reward} | graded,
        "messages": [
            {"role": "assistant", "content": "Hi! How can I help you today?"},
            {"role": "user", "content": f"Please cancel {task}."},
            {"role": "assistant", "content": None, "tool_calls": [call]},
            {"role": "tool", "id": "a", "content": "cancelled", "error": False},
            {"role": "user", "tool_calls": [{"id": "b", "name": "reboot", "arguments": {}}]},
            {"role": "tool", "id": "b", "content": "rebooted", "requestor": "user"},
            {"role": "assistant", "content": f"Order {task} is cancelled.", "raw_data": response},
        ],
        "trial": trial,
    }


def tau2_results(*simulations, trials=1, tasks=None):
    agent = {"llm": "small", "llm_args": {"temperature": 0.0, "api_key": SECRET}}
    info = {"num_trials": trials, "user_info": {"llm": "other"}, "agent_info": agent}
    ids = tasks or dict.fromkeys(simulation["task_id"] for simulation in simulations)
    return {
        "info": info | {"environment_info": {"domain_name": "retail", "policy": "Be kind."}},
        "tasks": [
            {"id": id, "user_scenario": {"instructions": f"Cancel order {id}."}} for id in ids
        ],
        "simulations": list(simulations),
    }
