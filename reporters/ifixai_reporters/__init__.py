"""Reporters: a run read back from its manifest goes in, and bytes come out.

Each public module is one format, with one name, `report`. The private modules decide what there
is to say, so that the formats only draw it and cannot disagree.
"""
