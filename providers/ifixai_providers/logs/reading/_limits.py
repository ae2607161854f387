"""The limit on a log's size that holds for every format."""

MAX_RECORD = 2 << 30
"""Bytes in one sample, header, row or other value: well above what long agent runs write."""
