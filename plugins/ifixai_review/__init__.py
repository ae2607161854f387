"""`ifixai review`: a person labels samples, and the labels correct the score."""
