from ifixai.testing import check_mapping


def test_every_id_exists_and_has_a_reason():
    clauses = check_mapping("pack-name").clauses
    reasons = [why for clause in clauses for why in clause.inspections.values()]
    assert reasons
    assert all(reasons)


def test_a_clause_without_evidence_says_why():
    for clause in check_mapping("pack-name").clauses:
        assert clause.inspections or clause.note, clause.id
