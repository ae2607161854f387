"""Checks of a gate's state directory: what was decided, by which rule, and who approved it."""
