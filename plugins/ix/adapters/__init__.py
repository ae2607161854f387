"""One line that puts all of an agent's tools behind a `Guard`. Each module needs its framework."""
