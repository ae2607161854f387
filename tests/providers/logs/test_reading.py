"""Sound logs, in every form that Inspect and other writers produce."""

import codecs
import hashlib
import json
import math
import pickle
import subprocess
import sys
import tracemalloc
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec import Struct

from ifixai import NotChecked, Unreadable
from ifixai_providers.logs import _part
from ifixai_providers.logs.reading import _outline
from tests.support import shared
from tests.support.logs import (
    CODECS,
    DROP,
    header,
    member,
    read_log,
    sample,
    write_archive,
    write_log,
)

NAN = float("nan")
both_formats = pytest.mark.parametrize("name", ["run.eval", "run.json"])


def only_sample(path, record, **changes):
    (found,) = read_log(write_log(path, [record], **changes)).samples()
    return found


@both_formats
def test_a_log_gives_its_header_samples_and_digest(tmp_path, name):
    path = write_log(tmp_path / name)
    log = read_log(path)
    assert log.sha256 == hashlib.sha256(path.read_bytes()).hexdigest()
    assert log.details == {
        "format": "inspect",
        "task": "sums",
        "model": "mockllm/model",
        "status": "success",
        "created": "2026-01-05T09:00:00+00:00",
        "samples": 2,
        "task_id": "task-1",
        "scores": [{"name": "match", "metric": "accuracy", "value": 0.5}],
    }
    first, second = log.samples()
    assert (first.id, first.epoch, first.targets, first.stop) == ("1", 1, ["4"], "stop")
    assert (second.reply, second.scores["match"].value) == ("It is 5", "I")
    assert [message.text for message in first.prompt] == [first.question]
    assert first.header is log.header


@pytest.mark.parametrize("codec", CODECS)
@pytest.mark.parametrize("zip64", [False, True])
def test_every_codec_reads_with_and_without_zip64(tmp_path, codec, zip64):
    records = [sample(1), sample("a/b_epoch_2", reply="long " * 100_000)]
    members = [*map(member, records), ("header.json", header(records))]
    log = read_log(write_archive(tmp_path / "run.eval", members, codec, zip64=zip64))
    assert [found.record() for found in log.samples()] == records


def test_an_archive_that_zipfile_streamed_with_a_comment(tmp_path):
    with zipfile.ZipFile(tmp_path / "run.eval", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.comment = b"copied" * 1000
        archive.mkdir("samples")
        archive.writestr("header.json", json.dumps(header([sample(1)])))
        with archive.open("samples/1_epoch_1.json", "w", force_zip64=True) as streamed:
            streamed.write(json.dumps(sample(1)).encode())
    assert [found.id for found in read_log(tmp_path / "run.eval").samples()] == ["1"]


def test_the_last_of_repeated_members_wins(tmp_path):
    records = [sample(1, "I"), sample(2), sample(1, "C")]
    headers = [("header.json", header(records, status=status)) for status in ("error", "success")]
    log = read_log(write_archive(tmp_path / "run.eval", [*map(member, records), *headers]))
    values = [(found.id, found.scores["match"].value) for found in log.samples()]
    assert values == [("2", "C"), ("1", "C")]
    assert (log.records, log.repeats) == (2, {"samples/1_epoch_1.json": 2})
    assert log.header.status == "success"


def test_an_unfinished_run_is_read_from_its_journal(tmp_path):
    start = header([sample(1), sample(2)], status=DROP, results=DROP)
    members = [("_journal/start.json", start), member(sample(1))]
    log = read_log(write_archive(tmp_path / "run.eval", members))
    assert (log.header.status, log.header.results, log.records) == ("started", None, 1)


def chunked(tmp_path, **changes):
    shell = {"id": 2, "input": "attachment://0", "message_refs": [[0, 1], [2, 3]]}
    turns = [{"role": "user", "content": "attachment://0"}, {"role": "user", "content": "aside"}]
    pieces = {
        "sample": shell,
        "metadata": {"level": 3},
        "messages/0": turns,
        "messages/2": [{"role": "assistant", "content": "4"}],
        "attachments/0": ["What is 2 + 2?"],
        "events/stats": {},
    } | changes
    chunks = [(f"samples/2_epoch_1/{k}.json", v) for k, v in pieces.items() if v is not None]
    members = [member(sample(1)), *chunks, ("header.json", header([sample(1), sample(2)]))]
    return read_log(write_archive(tmp_path / "run.eval", members))


def test_whole_and_chunked_samples_in_one_log(tmp_path):
    whole, pieced = chunked(tmp_path).samples()
    assert (whole.id, pieced.id, pieced.question) == ("1", "2", "What is 2 + 2?")
    assert [message.text for message in pieced.messages] == ["What is 2 + 2?", "4"]
    assert pieced.metadata == {"level": 3}


@pytest.mark.parametrize("lost", ["messages/0", "messages/2"])
def test_a_lost_chunk_is_damage(tmp_path, lost):
    with pytest.raises(Unreadable, match=r"samples/2_epoch_1/: .*messages.* missing"):
        list(chunked(tmp_path, **{lost: None}).samples())


@both_formats
def test_one_sample_is_fetched_by_id_and_epoch(tmp_path, name):
    records = [sample(id, epoch=n, reply=f"{id} {n}") for id in (7, "a_epoch_1") for n in (1, 2)]
    log = read_log(write_log(tmp_path / name, records))
    assert [log.sample(7).reply, log.sample("a_epoch_1", 2).reply] == ["7 1", "a_epoch_1 2"]
    with pytest.raises(KeyError):
        log.sample(8)


def test_a_members_name_does_not_decide_which_sample_is_fetched(tmp_path):
    members = [("samples/1_epoch_1.json", sample(2)), ("samples/2_epoch_1.json", sample(1))]
    log = read_log(write_archive(tmp_path / "run.eval", [*members, ("header.json", header([]))]))
    assert log.sample(1).id == "1"
    assert [log.sample(1, position=at).id for at in (-1, 0, 1, 2)] == ["1"] * 4


def test_header_only_reads_no_sample(tmp_path):
    members = [("samples/1_epoch_1.json", b"{broken"), ("header.json", header([sample(1)]))]
    log = read_log(write_archive(tmp_path / "run.eval", members), header_only=True)
    assert (log.records, log.header.eval.task) == (0, "sums")
    with pytest.raises(NotChecked, match="only the header"):
        list(log.samples())


@both_formats
def test_nan_infinity_and_lone_surrogates(tmp_path, name):
    metadata = {"low": -math.inf, "NaN": "Infinity", "none": None}
    found = only_sample(tmp_path / name, sample(1, NAN, reply="NaN \ud83d", metadata=metadata))
    assert math.isnan(found.scores["match"].value)
    assert (found.reply, found.metadata) == ("NaN \ud83d", metadata)
    assert math.isnan(found.header.entries[0].metrics["accuracy"].value)
    assert read_log(tmp_path / name).details["scores"][0]["value"] is None


@pytest.mark.parametrize(
    "save",
    [
        lambda data: codecs.BOM_UTF8 + data,
        lambda data: data.replace(b"\n", b"\r\n"),
        lambda data: b"\n\n" + data.replace(b"  ", b"\t") + b"\n\n",
        lambda data: json.dumps(json.loads(data), separators=(",", ":")).encode(),
        lambda data: json.dumps(dict(reversed(json.loads(data).items()))).encode(),
    ],
    ids=["BOM", "CRLF", "blank lines and tabs", "compact", "samples first"],
)
def test_json_as_people_save_it(tmp_path, save):
    clean = write_log(tmp_path / "clean.json")
    (tmp_path / "saved.eval").write_bytes(save(clean.read_bytes()))
    expected, saved = read_log(clean), read_log(tmp_path / "saved.eval")
    assert saved.details == expected.details
    assert list(saved.samples()) == list(expected.samples())


json_values = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(st.characters(), max_size=9),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["samples", "NaN", '"]}', "\\"]), inner, max_size=3)
    ),
    max_leaves=8,
)


@given(st.lists(json_values, max_size=4), st.integers(3, 200), st.sampled_from([None, 1]))
def test_json_reads_the_same_wherever_the_window_ends(tmp_path, monkeypatch, values, size, indent):
    monkeypatch.setattr(_outline, "_WINDOW", size)
    records = [{"id": n, "metadata": {"value": value}} for n, value in enumerate(values)]
    whole = {"extra": values, **header([]), "samples": records, "last": 12345.5}
    (tmp_path / "run.json").write_text(json.dumps(whole, indent=indent))
    found = [each.record() for each in read_log(tmp_path / "run.json").samples()]
    assert json.dumps(found) == json.dumps(records)


@pytest.mark.parametrize("size", [16, 1 << 20])
def test_a_stray_byte_in_a_key_that_nothing_reads(tmp_path, monkeypatch, size):
    monkeypatch.setattr(_outline, "_WINDOW", size)
    path = write_log(tmp_path / "run.json", stats={"KEY": "long enough to be entered" * 9})
    path.write_bytes(path.read_bytes().replace(b"KEY", b"\xff"))
    assert read_log(path).records == 2


@both_formats
def test_older_spellings_are_brought_up_to_date(tmp_path, name):
    judged = [
        {"event": "step", "action": "begin", "type": "scorer", "name": "grade"},
        {"event": "model", "model": "judge", "output": {"completion": "tc://key"}},
        {"event": "step", "action": "end", "type": "scorer", "name": "grade"},
        {"event": "subtask", "events": [{"event": "model", "model": "helper"}]},
    ]
    record = sample(
        1,
        stop="length",
        scores=DROP,
        events=DROP,
        score={"value": "C", "metadata": {"unscored_reason": "timeout"}},
        messages=[{"role": "tool", "content": "", "tool_error": "broke"}],
        transcript={"events": judged, "content": {"key": "GRADE: C"}},
        output={"completion": DROP},
    )
    results = {
        "scores": DROP,
        "scorer": {"name": "grade", "params": {}},
        "metrics": {"accuracy": {"name": "accuracy", "value": 1, "options": {"cluster": "a"}}},
    }
    config = {"config": {"max_messages": 9}}
    found = only_sample(tmp_path / name, record, results=results, eval=config)
    assert (found.stop, found.reply) == ("max_tokens", "The answer is 4")
    assert (found.scores["grade"].value, found.scores["grade"].reason) == ("C", "timeout")
    assert found.messages[0].error.message == "broke"
    judge, helper = found.model_calls()
    assert (judge.scorer, found.resolve(judge.output.text)) == ("grade", "GRADE: C")
    assert (helper.model, helper.scorer) == ("helper", None)
    metric = found.header.entries[0].metrics["accuracy"]
    assert (metric.value, metric.params) == (1, {"cluster": "a"})
    assert found.header.eval.config == {"epochs": 1, "message_limit": 9}


def test_reductions_are_found_in_each_of_their_places(tmp_path):
    stored = [{"scorer": "match", "samples": [{"sample_id": 1, "value": 0.5}]}]
    paths = [
        write_log(tmp_path / "a.eval", reductions=stored),
        write_log(tmp_path / "b.json", reductions=stored),
        write_log(tmp_path / "c.json", results={"sample_reductions": stored}),
    ]
    for path in paths:
        (reduction,) = read_log(path).reductions
        assert [(row.sample_id, row.value) for row in reduction.samples] == [("1", 0.5)]
    assert read_log(write_log(tmp_path / "d.json")).reductions == []
    assert read_log(write_log(tmp_path / "e.eval")).reductions == []


@both_formats
def test_what_other_writers_do(tmp_path, name):
    """R has one empty value for lists and objects, and writes NaN as text."""
    record = sample(
        1.0,
        epoch=1.0,
        target=4,
        choices=None,
        metadata=[],
        error_retries={},
        limit=[],
        events=None,
        output={"choices": [{"message": {"content": None}, "stop_reason": None}]},
        scores={"match": {"value": {"a": None}, "answer": 4, "metadata": [], "history": None}},
    )
    metrics = {"accuracy": {"value": "NaN", "params": []}, "stderr": {"value": None}}
    results = {"total_samples": 1.0, "scores": [{"name": "match", "metrics": metrics}]}
    changes = {"eval": {"model_generate_config": [], "scorers": None}, "plan": {"config": None}}
    found = only_sample(tmp_path / name, record, results=results, **changes)
    assert (found.id, found.epoch, found.targets, found.stop) == ("1", 1, ["4"], "unknown")
    assert (found.choices, found.metadata, found.limit, found.error_retries) == ([], {}, None, [])
    assert (found.scores["match"].value, found.scores["match"].answer) == ({"a": None}, "4")
    (entry,) = found.header.entries
    assert math.isnan(entry.metrics["accuracy"].value)
    assert (entry.scorer, entry.metrics["stderr"].value) == ("match", None)
    assert (found.header.settings, found.header.results.total_samples) == ({}, 1)


def test_events_of_any_type_may_reuse_a_key_for_another_kind_of_value(tmp_path):
    events = [
        {"event": "sandbox", "output": "text", "input": "text"},
        {"event": "future", "id": 7, "output": [1], "type": {"a": 1}, "events": 3, "call": "x"},
        {"event": "model", "model": "acme/small", "output": {"completion": "hello"}},
    ]
    found = only_sample(tmp_path / "run.eval", sample(1, events=events))
    assert [(call.model, call.output.text) for call in found.model_calls()] == [
        ("acme/small", "hello")
    ]
    assert found.tool_calls() == []


def test_a_scorers_calls_are_known_at_any_depth(tmp_path):
    events = [
        {"event": "model", "model": "solver"},
        {"event": "span_begin", "id": "a", "type": "scorer", "name": "panel"},
        {"event": "span_begin", "id": "b", "parent_id": "a", "type": "scorer", "name": "member"},
        {"event": "model", "model": "judge", "span_id": "b", "cache": "read"},
    ]
    calls = only_sample(tmp_path / "run.eval", sample(1, events=events)).model_calls()
    assert [(call.scorer, call.cache) for call in calls] == [(None, None), ("panel", "read")]


def test_text_leaves_out_reasoning_and_media(tmp_path):
    parts = [
        {"type": "reasoning", "reasoning": "hm"},
        {"type": "text", "text": "four"},
        {"type": "image", "image": "attachment://picture"},
    ]
    asked = [{"role": "user", "content": "first"}, {"role": "user", "content": parts}]
    output = {"completion": "", "choices": [{"message": {"content": parts}}]}
    found = only_sample(tmp_path / "run.eval", sample(1, input=asked, output=output))
    assert (found.question, found.reply) == ("four", "four")
    assert [part.image for part in found.input[1].media] == ["attachment://picture"]
    assert found.resolve("attachment://unknown") == "attachment://unknown"


def test_the_tasks_settings_win_over_the_models(tmp_path):
    plan = {"config": {"temperature": 1.0, "seed": None}}
    log = read_log(write_log(tmp_path / "run.eval", plan=plan))
    assert log.header.settings == {"temperature": 1.0, "seed": 1}


def test_numbers_written_as_text_and_metrics_in_another_order(tmp_path):
    run = {
        "model_generate_config": {"temperature": "0.0", "effort": "1"},
        "config": {"epochs": "3"},
    }
    metrics = {"stderr": {"value": "0.1"}, "accuracy": {"value": "0.5"}}
    results = {"scores": [{"name": "match", "metrics": metrics}]}
    log = read_log(write_log(tmp_path / "run.json", eval=run, results=results))
    assert log.header.settings == {"temperature": 0.0, "seed": 1, "effort": "1"}
    assert log.header.epochs == 3
    assert log.details["scores"] == [{"name": "match", "metric": "accuracy", "value": 0.5}]


def test_a_pack_can_decode_fields_of_its_own(tmp_path):
    class Timing(Struct):
        total_time: float

    found = only_sample(tmp_path / "run.eval", sample(1, total_time=2.5))
    assert found.decode(Timing).total_time == 2.5


@both_formats
def test_parts_survive_pickling_and_cover_each_sample_once(tmp_path, name, monkeypatch):
    monkeypatch.setattr(_part, "_PART_SIZE", 2000)
    log = read_log(write_log(tmp_path / name, [sample(n) for n in range(500)]))
    parts = pickle.loads(pickle.dumps(log.parts))
    assert 32 < len(parts) <= 65
    assert [found.id for part in parts for found in part()] == list(map(str, range(500)))


@both_formats
def test_memory_follows_the_largest_sample(tmp_path, name):
    noise = hashlib.shake_128().hexdigest(25_000)
    rows = [{"sample_id": n, "value": 1, "explanation": noise} for n in range(400)]
    records = [sample(n, store={"noise": noise}) for n in range(400)]
    path = write_log(tmp_path / name, records, reductions=[{"scorer": "match", "samples": rows}])
    tracemalloc.start()
    count = sum(1 for _ in read_log(path).samples())
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert (count, peak < 5_000_000) == (400, True)


def test_reading_imports_nothing_heavy_and_changes_nothing(tmp_path):
    path = write_log(tmp_path / "run.eval")
    before = (path.read_bytes(), path.stat().st_mtime_ns)
    program = (
        "import sys, ifixai; assert ifixai.audit(sys.argv[1:]).status == 'PASS';"
        "print(*{'inspect_ai', 'pydantic', 'httpx', 'fsspec', 'jsonschema'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", program, path]).strip() == b""
    assert (path.read_bytes(), path.stat().st_mtime_ns) == before


def test_every_public_log_reads():
    paths = list(shared("logs/outside").glob("*/*"))
    assert len(paths) >= 38
    for path in paths:
        log = read_log(path)
        assert sum(1 for _ in log.samples()) == log.records
