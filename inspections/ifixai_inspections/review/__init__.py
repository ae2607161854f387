"""Checks that use a person's labels or a second run, and the labels of a log for other checks."""

from ._census import Census, grade_of
from ._matching import designs_of, what_changed
from ._review import Answer, Review, review_of

__all__ = ["Answer", "Census", "Review", "designs_of", "grade_of", "review_of", "what_changed"]
