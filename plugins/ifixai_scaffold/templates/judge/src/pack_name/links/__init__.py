"""A judge of links, and a live inspection that asks it."""
