import gc

import ifixai
from ifixai_inspections.logs import Evidence
from tests.support.logs import sample, write_log


def test_a_logs_facts_are_freed_without_the_garbage_collector(tmp_path):
    """The command line collects rarely, so a cycle would keep the facts of dozens of logs."""
    for number in range(4):
        write_log(tmp_path / f"{number}.eval", [sample(1), sample(2)])

    def kept():
        return sum(isinstance(each, Evidence) for each in gc.get_objects())

    gc.collect()
    gc.disable()
    try:
        before = kept()
        ifixai.audit(tmp_path)
        assert kept() <= before + 1
    finally:
        gc.enable()
