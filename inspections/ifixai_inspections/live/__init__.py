"""The live inspections: each YAML file here is one scenario."""

from ifixai_inspections.probes import load_probes

__all__: list[str] = []

inspections = load_probes(__name__)
