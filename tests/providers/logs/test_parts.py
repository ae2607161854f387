from ifixai_providers.logs import Sample, Step, open_logs
from tests.support.logs import sample, write_log


def batches_of(path):
    (log,) = open_logs(path)
    return [[each.id for each in batch] for part in log.parts for batch in part.batches()]


def test_batches_hold_every_sample_once_and_in_order(tmp_path):
    batches = batches_of(write_log(tmp_path / "run.eval", [sample(id) for id in range(70)]))
    assert [len(batch) for batch in batches] == [32, 32, 6]
    assert [id for batch in batches for id in batch] == list(map(str, range(70)))


def test_a_large_sample_ends_its_batch(tmp_path):
    records = [sample(id, reply="word " * (100_000 if id in (1, 2) else 1)) for id in range(5)]
    assert batches_of(write_log(tmp_path / "run.eval", records)) == [["0", "1"], ["2"], ["3", "4"]]


def test_a_sample_tells_whether_its_steps_were_given():
    assert Sample.of(1, steps=[Step(None)]).has_own_steps
    assert not Sample.of(1).has_own_steps
