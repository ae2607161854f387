from tests.compatibility.log_results import SNAPSHOT, results


def test_the_shared_logs_get_the_results_on_record():
    advice = "if the change is meant, run: python -m tests.compatibility.log_results"
    assert results() == SNAPSHOT.read_text().splitlines(), advice
