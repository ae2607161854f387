"""`ifixai samples`: see the samples behind a score or a finding."""
