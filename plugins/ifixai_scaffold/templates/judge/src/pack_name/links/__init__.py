"""A judge of links, and a live check that asks it."""
