"""What a reply answers, and whether that is the target. Text in and text out: nothing here knows
of a log.

`words.normal` gives equal text for two spellings of one answer, `final.final_answer` finds the
answer in a reply, `options.picked` finds the option, and `compare.compare` does it all. Their
patterns take some milliseconds to compile, so import a module where it is first needed.
"""
