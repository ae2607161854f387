"""`ifixai new`: the start of a pack."""

__all__: list[str] = []
