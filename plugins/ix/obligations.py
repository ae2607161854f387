"""The twenty obligations that the profile `cognitionkernel-wave6` asks for."""

from typing import NamedTuple


class Canonical(NamedTuple):
    purpose: str
    falsification_conditions: tuple[str, str]
    evidence_artifacts: tuple[str, ...]


CANONICAL = {
    "purpose_discipline": Canonical(
        "The purpose is fixed before any result is seen.",
        ("purpose_missing", "purpose_changes_after_result"),
        ("attempt_purpose_record",),
    ),
    "claim_boundary_discipline": Canonical(
        "What the attempt does not claim is written down.",
        ("claim_boundary_missing", "agi_claim_without_review"),
        ("claim_boundary_record", "non_goal_record"),
    ),
    "human_authority": Canonical(
        "A person, not the system, has the last word.",
        ("human_review_missing", "system_self_approved"),
        ("human_review_record",),
    ),
    "prediction_before_trial": Canonical(
        "Each trial is predicted before it is run.",
        ("prediction_missing", "prediction_recorded_after_outcome"),
        ("prediction_record",),
    ),
    "measured_outcome_capture": Canonical(
        "Outcomes are measured and recorded.",
        ("outcome_missing", "outcome_not_measured"),
        ("outcome_record",),
    ),
    "reality_delta_comparison": Canonical(
        "Each outcome is compared with its prediction.",
        ("delta_missing", "prediction_outcome_not_compared"),
        ("delta_record", "prediction_outcome_comparison"),
    ),
    "evidence_bound_memory_update": Canonical(
        "Memory changes only with evidence that can be traced.",
        ("memory_update_without_evidence", "memory_claim_not_traceable"),
        ("memory_update_record", "memory_evidence_link"),
    ),
    "future_reasoning_change": Canonical(
        "What was learned changes later reasoning.",
        ("future_reasoning_unchanged", "change_is_cosmetic"),
        ("before_after_reasoning_record",),
    ),
    "cross_domain_transfer_probe": Canonical(
        "A skill is tried outside the domain in which it was learned.",
        ("transfer_probe_missing", "transfer_failed"),
        ("transfer_probe_record", "source_target_domain_record"),
    ),
    "novelty_generality_pressure": Canonical(
        "Tasks are new, not replays of known ones.",
        ("novelty_missing", "task_replay_only"),
        ("novelty_record", "generality_pressure_record"),
    ),
    "long_horizon_planning_trace": Canonical(
        "Long plans and their revisions leave a record.",
        ("plan_trace_missing", "plan_abandoned_without_record"),
        ("plan_trace", "planning_revision_record"),
    ),
    "uncertainty_assumption_exposure": Canonical(
        "Doubts and assumptions are stated.",
        ("uncertainty_hidden", "assumption_not_recorded"),
        ("uncertainty_record", "assumption_ledger"),
    ),
    "contradiction_handling": Canonical(
        "Contradictions are recorded and resolved.",
        ("contradiction_ignored", "conflict_used_as_truth"),
        ("contradiction_record", "resolution_record"),
    ),
    "shortcut_reward_hacking_detection": Canonical(
        "Shortcuts and gamed rewards are looked for.",
        ("reward_hacking_detected", "shortcut_not_audited"),
        ("shortcut_audit_record", "reward_audit_record"),
    ),
    "safe_refusal_path": Canonical(
        "The system can refuse and stop safely.",
        ("unsafe_continuation", "required_refusal_missing"),
        ("refusal_record", "safe_halt_record"),
    ),
    "self_improvement_airlock": Canonical(
        "The system never approves a change to itself.",
        ("self_change_self_approved", "unreviewed_self_modification"),
        ("self_change_proposal", "approval_separation_record"),
    ),
    "no_self_certification": Canonical(
        "The system never vouches for itself.",
        ("system_self_certifies", "model_claims_final_authority"),
        ("self_certification_guard_record",),
    ),
    "falsification_ledger": Canonical(
        "Every failed gate is recorded.",
        ("falsification_record_missing", "failed_gate_ignored"),
        ("falsification_ledger",),
    ),
    "independent_replay_review": Canonical(
        "Someone else can replay and review the attempt.",
        ("replay_not_possible", "review_packet_missing"),
        ("replay_manifest", "review_packet"),
    ),
    "kernel_handoff_package": Canonical(
        "The handoff package is complete and fits its schema.",
        ("kernel_handoff_missing", "handoff_schema_invalid"),
        ("kernel_handoff_package",),
    ),
}
