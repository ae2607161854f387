"""Sheets of graded answers, as subjects for ifixai."""
