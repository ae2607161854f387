"""Bringing a contract into use: drafting one from recorded calls, and trying one on them."""
