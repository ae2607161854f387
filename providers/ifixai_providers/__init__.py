"""Providers: each opens one kind of target as a subject."""
