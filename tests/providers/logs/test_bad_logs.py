"""A file that is no sound log is refused with its cause, and never with another exception."""

import contextlib
import json
import os
import struct

import pytest
import zstandard
from hypothesis import given
from hypothesis import strategies as st

import ifixai
from ifixai import NotASubject, NotChecked, Unreachable, Unreadable
from ifixai_providers.logs.formats.inspect import _zip
from ifixai_providers.logs.reading import _outline
from tests.support.logs import CODECS, header, member, read_log, sample, write_archive, write_log

HEADER = ("header.json", header([sample(1)]))


def read_all(path):
    log = read_log(path)
    return log.reductions, [(s.reply, s.model_calls(), s.tool_calls()) for s in log.samples()]


def cause(path):
    with pytest.raises(Unreadable) as caught:
        read_all(path)
    assert not isinstance(caught.value, NotASubject)
    return str(caught.value)


def patch_directory(path, at, form, value):
    """Change one field of the first member's directory entry."""
    data = bytearray(path.read_bytes())
    struct.pack_into(form, data, data.index(b"PK\x01\x02") + at, value)
    path.write_bytes(data)
    return path


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "empty"),
        (b"  \n", "truncated"),
        (b"task,score\n1,2\n", "neither a zip file nor a JSON object"),
        (b"\x1f\x8b\x08\x00" + bytes(50), "neither a zip file nor a JSON object"),
        (b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        ('{"eval": {}}'.encode("utf-16"), "UTF-16"),
        (b'{"eval": {"task": "a"', "truncated"),
        (b'{"eval": {},\n"samples": [{},\n{"id": 1,}]}', "on line 3"),
        (b'{"eval": {}\n"status": 1}', "expected ',' on line 2"),
        (b"{'eval': {}}", "double quotes"),
        (b'{"eval": {}}\n{"eval": {}}', "more text follows the first value on line 2"),
        (b"PK\x03\x04" + bytes(50), "truncated"),
    ],
)
def test_the_cause_is_named(tmp_path, content, words):
    (tmp_path / "run.json").write_bytes(content)
    assert words in cause(tmp_path / "run.json")


def test_a_missing_file_a_pipe_and_a_looping_link(tmp_path):
    os.mkfifo(tmp_path / "pipe.eval")
    (tmp_path / "loop.eval").symlink_to("loop.eval")
    assert "does not exist" in cause(tmp_path / "missing.eval")
    assert "not a regular file" in cause(tmp_path / "pipe.eval")
    assert "symbolic links" in cause(tmp_path / "loop.eval")


@pytest.mark.parametrize(
    "value",
    [
        [1, float("nan")],
        "text",
        12,
        {},
        {"eval_set_id": "a", "tasks": []},
        {"run.eval": header([])},
        {"eval": "nightly"},
        {"eval": {"batch_size": 8}, "samples": 100},
    ],
)
def test_other_json_is_not_a_subject(tmp_path, value):
    (tmp_path / "other.json").write_text(json.dumps(value))
    with pytest.raises(NotASubject):
        read_log(tmp_path / "other.json")


def test_the_least_that_makes_json_a_log(tmp_path):
    path, run = tmp_path / "run.json", {"task": "sums", "model": "acme/small"}
    path.write_text(json.dumps({"status": "success", "eval": run, "samples": [{"id": 1}]}))
    assert read_log(path).records == 1
    path.write_text(json.dumps({"eval": run}))
    with pytest.raises(NotASubject, match="its `eval` object lacks `created`"):
        read_log(path)


@pytest.mark.parametrize("name", ["run.eval", "run.json"])
def test_every_cut_is_unreadable(tmp_path, name):
    whole = write_log(tmp_path / name).read_bytes()
    for length in range(2, len(whole), 7):
        (tmp_path / name).write_bytes(whole[:length])
        assert "truncated" in cause(tmp_path / name), length


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"{broken", "not valid JSON"),
        (b'{"id": 1, "input": "caf\xe9"}', "not UTF-8"),
        (b'{"input": "no id"}', "missing required field `id`"),
        (b'{"id": 1, "messages": 3}', "$.messages"),
        (b"[]", "Expected `object`"),
        (b'{"id": 1, "store": ' + b"[" * 500_000 + b"]" * 500_000 + b"}", "nested too deeply"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_sample_is_named(tmp_path, content, words):
    path = write_archive(tmp_path / "run.eval", [("samples/7_epoch_1.json", content), HEADER])
    assert cause(path).startswith("samples/7_epoch_1.json: ")
    assert words in cause(path)


def test_damage_in_a_field_that_is_read_only_on_demand(tmp_path):
    content = b'{"id": 7, "events": [{"event": "tool", "arguments": {"cmd": "\xff"}}]}'
    path = write_archive(tmp_path / "run.eval", [("samples/7_epoch_1.json", content), HEADER])
    assert cause(path).startswith("sample 7, epoch 1: it is not UTF-8")


def test_bad_parts_of_a_json_log_are_named(tmp_path):
    path = tmp_path / "run.json"
    path.write_text(json.dumps(header([]) | {"samples": [{"id": 1}, {"epoch": 1}]}))
    assert f"byte {path.read_text().rindex('{'):,}" in cause(path)
    path.write_text(json.dumps(header([]) | {"samples": "none"}))
    assert "`samples` is not a list" in cause(path)
    path.write_text('{"eval": ' + "[" * 2_000_000)
    assert "nested too deeply" in cause(path)


def test_a_zip_of_something_else(tmp_path):
    assert "no header.json" in cause(write_archive(tmp_path / "run.eval", [("a.txt", b"a")]))


@pytest.mark.parametrize(
    ("at", "form", "value", "words"),
    [
        (0, "4s", b"XXXX", "directory is corrupt"),
        (8, "<H", 1, "encrypted"),
        (10, "<H", 12, "zip method 12"),
        (10, "<H", 8, "corrupt"),
        (16, "<I", 0, "checksum"),
        (20, "<I", 10**9, "overlap"),
        (24, "<I", 10, "size or checksum"),
        (24, "<I", 10**9, "the limit is 1,000 times"),
        (42, "<I", 3, "not where the zip directory says"),
    ],
)
def test_a_directory_that_lies(tmp_path, at, form, value, words):
    path = write_archive(tmp_path / "run.eval", [member(sample(1)), HEADER])
    assert words in cause(patch_directory(path, at, form, value))


def test_a_frame_that_claims_a_terabyte_allocates_nothing(tmp_path, monkeypatch):
    frame = zstandard.FRAME_HEADER + b"\xc0\x00" + struct.pack("<Q", 1 << 40) + b"\x01\0\0"
    monkeypatch.setitem(CODECS, "bomb", (93, lambda data: frame))
    assert "corrupt" in cause(write_archive(tmp_path / "run.eval", [HEADER], "bomb"))


@pytest.mark.parametrize("name", ["run.eval", "run.json"])
def test_a_record_past_the_limit(tmp_path, name, monkeypatch):
    path = write_log(tmp_path / name, [sample(1, store={"text": "a" * 50_000})])
    monkeypatch.setattr(_outline, "_WINDOW", 1000)
    read_all(path)
    monkeypatch.setattr(_outline, "MAX_RECORD", 10_000)
    monkeypatch.setattr(_zip, "MAX_RECORD", 10_000)
    assert "10,000" in cause(path)


def test_a_log_that_is_rewritten_meanwhile_is_not_called_corrupt(tmp_path):
    log = read_log(write_log(tmp_path / "run.eval"))
    write_log(tmp_path / "run.eval", [sample(n, "I") for n in range(9)])
    with pytest.raises(Unreachable, match="changed while"):
        list(log.samples())


@pytest.mark.parametrize("name", ["run.eval", "run.json"])
@given(st.lists(st.tuples(st.integers(0, 10**6), st.integers(0, 255)), min_size=1, max_size=4))
def test_damage_anywhere_reads_or_is_refused(tmp_path, name, edits):
    data = bytearray(write_log(tmp_path / name).read_bytes())
    for at, byte in edits:
        data[at % len(data)] = byte
    (tmp_path / name).write_bytes(data)
    with contextlib.suppress(Unreadable, NotChecked):
        assert len(read_all(tmp_path / name)[1]) <= 2


def test_a_reply_that_repeats_itself_for_35_megabytes_is_no_bomb(tmp_path):
    path = write_archive(tmp_path / "run.eval", [member(sample(1)), HEADER])
    assert read_log(patch_directory(path, 24, "<I", 10 * 35_000_000)).records == 1


@pytest.mark.parametrize("content", [b"Dear diary,\n", b'{"rows": []}', b"\x89PNG\r\n"])
def test_an_unknown_format_is_told_the_known_ones(tmp_path, content):
    (tmp_path / "results.dat").write_bytes(content)
    (finding,) = ifixai.audit(tmp_path / "results.dat", select=["RUN000"]).results[0].findings
    assert "format is not known" in finding.message
    assert "Inspect" in finding.fix and "CSV" in finding.fix and "again" not in finding.fix
