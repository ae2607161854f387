"""Holds the mapping: a YAML file that is named after the entry point."""
