"""Inspections of IX contracts."""
