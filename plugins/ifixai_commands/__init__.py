"""The commands that run, resume, replay, verify and report, and `ifixai.yaml`."""
