"""The built-in mappings: one YAML file for each, named after its entry point."""

__all__: list[str] = []
