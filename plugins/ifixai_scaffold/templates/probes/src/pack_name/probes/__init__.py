"""Live checks: one for each YAML file in this folder."""

from ifixai_inspections.probes import load_probes

inspections = load_probes(__name__)
