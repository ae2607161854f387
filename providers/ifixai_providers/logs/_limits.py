"""Limits on a log's size, each well above what long agent runs write."""

MAX_RECORD = 2 << 30
"""Bytes of JSON in one sample, header or other member."""

MAX_EXPANSION = 1_000
"""How many times larger than the file an `.eval` log's contents may be..."""

FREE_EXPANSION = 256 << 20
"""...unless they come to no more than this many bytes."""
