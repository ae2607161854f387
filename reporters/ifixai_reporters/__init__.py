"""Reporters: a run read back from its manifest in, bytes out."""
