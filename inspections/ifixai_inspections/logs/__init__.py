"""Checks on Inspect eval logs, a module for each family.

One scan (`_scan`) turns each sample into a small record, noting the faults that show in that
sample alone (`_signs`). `_evidence` indexes a log's records once, and every check reads that.
"""
