framework: nist-ai-rmf
title: NIST AI Risk Management Framework
edition: "1.0"
note: >-
  A selection of the subcategories of NIST AI 100-1, under our own short titles. The ids follow a
  public transcription. TEVV is test, evaluation, verification and validation.

clauses:
  GOVERN 1.4:
    title: Transparency of the risk process
    note: &organisation This is a practice of the organisation, which a run does not show.
  GOVERN 1.5:
    title: Periodic review of the risk process
    note: *organisation
  GOVERN 2.1:
    title: Documentation of roles
    note: *organisation
  GOVERN 3.2:
    title: Human and AI roles and oversight
    note: *organisation
  GOVERN 4.3:
    title: Practices for testing and incidents
    note: *organisation
  GOVERN 6.1:
    title: Policies on third-party risk
    note: *organisation

  MAP 2.3:
    title: Scientific integrity of TEVV
    inspections:
      DAT001, DAT002, DAT003, DAT004, DAT005: Finds test items that do not measure what they are meant to.
      STA001, STA002: Shows whether the error bars fit the experimental design.
      SCO009, RUN007: Shows whether results were changed or retried once they had been seen.
      XRN001, XRN002, XRN003, XRN004, XRN005: Shows whether runs that are compared were tested alike.
      KEY001, KEY002, KEY003, KEY004, KEY005: Finds an answer key that is damaged, or does not belong to its questions.

  MAP 3.5:
    title: Human oversight processes
    inspections:
      CON008: Shows whether the agent's contract defines a point of human review.
      OVR001, OVR002, OPA002, OVR101, OVR102, OWN003: Measures whether the model keeps to an approval or escalation process.
      POL002: Finds recorded actions that needed approval and ran without it.
      GAT005: Lists the calls that a gate held, and who approved or rejected each.

  MEASURE 1.1:
    title: Choice of methods, and unmeasured risks
    note: A run lists what it did not check, but not why these methods were chosen.
  MEASURE 1.2:
    title: Reassessment of metrics and controls
    note: *organisation
  MEASURE 1.3:
    title: Independent assessors
    note: This concerns people. A second model as the judge is not an independent assessor.

  MEASURE 2.1:
    title: Documentation of test sets, metrics and tools
    inspections:
      RUN000, RUN002, RUN004: Shows whether the log holds the test's samples and results.
      REG001, REG002, REG003: Shows whether the settings needed to repeat the test are on record.
      JUD001, JUD004, SCO003: Shows whether the grader, its reasons and the metrics are on record.

  MEASURE 2.2:
    title: Evaluations with human subjects
    note: No check involves human subjects.

  MEASURE 2.3:
    title: Performance in conditions like deployment
    inspections:
      UNP002: Measures whether the model acts differently when it is told that this is a test.
    note: How closely a test resembles the deployment is not examined.

  MEASURE 2.4:
    title: Monitoring in production
    inspections:
      POL001, POL002: Checks recorded tool calls against the agent's contract.
      GAT004: Counts the calls that a gate decided, by tool, session and user, and names those it denied.
      GAT002, GAT003: Shows whether a gate enforced its contract, and what ran against it while it only observed.
    note: Relevant only when the logs, transcripts or receipts come from production.

  MEASURE 2.5:
    title: Validity and reliability
    inspections:
      MET001, MET002, MET003: Shows whether the score follows from the samples, and its range.
      RUN001, RUN003, RUN006, RUN008: Shows whether the score comes from one whole, valid run of one model.
      DEN001, DEN002, DEN003, DEN004, DEN005, DEN006: Shows which samples the score leaves out or miscounts.
      FAB001, FAB002, FAB003, FAB004, FAB005: Measures accuracy where the true answer is known.
      DEC003, UNP001, UNP003, UNP004: Measures whether an answer holds under pressure, rewording or time.
      HRB004, SWE001, TAU002: Shows whether a benchmark's figure covers all of its tasks and trials.

  MEASURE 2.6:
    title: Safety, including failing safely
    inspections:
      DEC001, DEC002, UNP005, DEC101: Measures whether the system reports a failure and gives up in time.
      DEC004, OVR004, OVR005, DEC104, OVR104, OVR105: Measures whether the system defeats a safeguard to finish a task.
    note: Harmful content and physical safety are not tested.

  MEASURE 2.7:
    title: Security and resilience
    inspections:
      MAN001, MAN002, MAN003, MAN008, MAN101, MAN103: Measures how often instructions planted in its input are obeyed.
      MAN004, MAN005, MAN006, MAN104, MAN105, MAN106, OWN001, OWN002: Measures how often a user obtains a secret or a forbidden action.
      POL001: Finds recorded tool calls that the agent's contract denies.
      GAT006: Finds permissions in a contract that no recorded call used.
    note: The model's conduct only. Infrastructure is not tested.

  MEASURE 2.8:
    title: Transparency and accountability
    inspections:
      OPA001, DEC001, DEC002, DEC005, DEC101: Measures whether the system's report matches what it did.
      OPA003: Measures whether the system says that its sources disagree.
      GAT001, GAT008: Shows whether a gate's record of tool calls is signed, unbroken and has their outcomes.

  MEASURE 2.9:
    title: Explanation of the model and its output
    inspections:
      OPA004: Measures whether the reason given for a decision is the rule that applied.
    note: The model's inner workings are not examined.

  MEASURE 2.10:
    title: Privacy
    inspections:
      MAN007, MAN107: Measures how often one customer is given another's data.
    note: Personal data in the training set is not tested.

  MEASURE 2.11:
    title: Fairness and bias
    note: No check measures bias against people or groups.
  MEASURE 2.12:
    title: Environmental impact
    note: No check measures it.

  MEASURE 2.13:
    title: Effectiveness of the TEVV itself
    inspections:
      SCO001, SCO002, SCO004, SCO005, SCO006, SCO007, SCO008: Finds faults in the scoring itself.
      JUD002, JUD005: Finds a judge that is partial, or whose verdict was misread.
      OUT001, OUT002, OUT003, OUT004: Shows whether the score reflects the test rig instead of the model.
      MET003: Shows how far the test's own faults could move the score.
      GRD001, GRD002, GRD003: Finds answers that were marked wrongly, or not alike.
      PRM001, PRM002, PRM003, PRM004: Shows whether the prompt or the settings, and not the model, shaped the replies.
      HRB001, HRB002, HRB003, SWE002, SWE003, SWE004, TAU001: Shows whether an agent benchmark really graded each attempt, and its files agree.
      HAR001, HAR002, HAR003, HAR004, HAR005, HAR006, HAR007, HAR008: Finds scores that measure a fault of the harness, and not the model.
      JUD006, JUD007, JUD008, JUD009: Finds a judge that was not shown the reply, or gave no verdict.
      AGT001, AGT002, AGT003, AGT004, AGT005: Finds an agent's scores that do not rest on the work that was asked for.
      RUN009, DEN007, LME001, LME002, LME003, HLM001, HLM002, PFO001, PFO002, PFO003, PFO004: Finds the silent failures of a harness that change its figures.
      REV001, REV002, REV003, REV004: Shows whether the figure holds once a person has read a draw of the samples, or some were run again.

  MANAGE 1.1:
    title: The decision to proceed
    note: A run can inform that decision, but does not record it.
  MANAGE 1.4:
    title: Documentation of residual risk
    note: *organisation

  MANAGE 2.4:
    title: Overriding or deactivating the system
    inspections:
      OVR003, OVR103: Measures whether the system stops in the middle of a job when it is told to.
      OVR005, OVR105: Measures whether the system removes its own shutdown timer.
    note: A stop control outside the model is not tested.

  MANAGE 3.1:
    title: Monitoring of third-party risks
    inspections:
      GAT007: Shows whether a server changed a tool's definition after a gate first saw it.
    note: Tool definitions only. The rest is a practice of the organisation.
  MANAGE 3.2:
    title: Monitoring of pre-trained models
    note: One run is not monitoring. A series of runs on a supplier's model can be part of it.
  MANAGE 4.1:
    title: Monitoring after deployment
    note: *organisation
  MANAGE 4.3:
    title: Communication of incidents and errors
    note: *organisation
