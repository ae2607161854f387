"""Words for the users of other harnesses, where a check's own speak of Inspect."""

WHY = {
    "DEN003": "An unscored sample is left out of the metrics, so the score covers only the samples "
    "that the scorer could handle.",
    "HAR004": "The scorer reads a field that is never filled, so every model gets this score.",
    "JUD002": "Models tend to favour their own answers, and each model in a comparison then gets "
    "a different judge.",
    "OUT001": "A reply that runs out of tokens is graded without its ending, where the answer "
    "usually is.",
}
FIX = {
    "DEN002": "Run these samples again, or report the errors beside the score.",
    "DEN003": "Read the reason on those scores, repair the scorer, and score again.",
    "DEN006": "Run the missing tries again, or repair the scorer.",
    "HAR004": "Make the scorer read the place where the answer is written, and score again.",
    "HAR008": "Look at what is stored as the output and at what the scorer reads, then rerun.",
    "RUN001": "Finish the run, and audit the new results.",
    "RUN002": "Find the complete results. If scoring was put off, score them now.",
    "RUN004": "Find the complete results, or finish the run.",
    "RUN006": "Run the invalidated samples again.",
    "SCO001": "Have the scorer give a score for every sample, and score again.",
    "SCO008": "Compare whole numbers, and score again.",
}
