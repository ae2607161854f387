"""Every bound on a contract and on a run."""

SOURCE_BYTES = 8 * 2**20
STATEMENTS = 500_000  # comments and braces count
SIGNS = 500_000  # operators, commas, dots and opening brackets in a whole contract
NESTING = 100  # blocks, brackets and input values alike
OPERATORS = 500
EXPRESSION_TOKENS = 50_000
STRING_LENGTH = 2**20
INTEGER_DIGITS = 4_000
INTEGER_BOUND: int = 10**INTEGER_DIGITS
HANDOFF_DEPTH = 8
TRACE_EVENTS = 200_000
RUN_TEXT = 64 * 2**20
RUN_STEPS = 10_000_000
BUNDLE_BYTES = 2**30
INDEX_BYTES = 64 * 2**20  # a bundle's manifest.json, which is read whole
