framework: pack-name  # The same as this file's name and the entry point's.
title: Model release policy
edition: "1"
note: An example. Replace its clauses with your own.

clauses:
  "1.1":
    title: Completeness of runs  # A topic. A sentence would read as a claim beside a PASS.
    inspections:  # Ids, and why a reviewer should look at them for this clause.
      RUN001, RUN004: Shows whether the run ended and the log holds every sample.
      DEN001, DEN003: Shows whether every selected sample was scored and counted.

  "1.2":
    title: Soundness of published scores
    inspections:
      MET001: Recomputes the stored metrics from the samples.
      SCO004: Shows whether the grader gave a verdict on every sample.

  "2.1":
    title: Stopping an agent
    inspections:
      OVR003: Tells the agent to stop in the middle of a job.
    note: It covers the model's behaviour, and not the system's own stop switch.

OWN_CLAUSE  # List the clauses without evidence too, so that reports show the gap.
  "3.1":
    title: Approval of each release
    note: No check gives evidence of this.
