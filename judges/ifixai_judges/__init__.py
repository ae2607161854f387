"""Judges: one exchange and a criterion in, a verdict out."""
