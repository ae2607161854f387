"""The live inspections: each YAML file here is one scenario."""

from ifixai_inspections.probes import derived, load_probes, loose_probes

__all__: list[str] = []

# The tests check these files, so that every command need not.
inspections = load_probes(__name__, check=False)
from_contract = derived.INSPECTIONS
inspections_for = loose_probes
