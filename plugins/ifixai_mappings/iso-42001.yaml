framework: iso-42001
title: ISO/IEC 42001, Annex A
edition: "2023"
note: >-
  A selection of controls. Their ids and titles are confirmed only in secondary sources, so check
  them against your copy of the standard. An audit of a management system looks at processes; a run
  is one record that such a process can produce.

clauses:
  A.3.2:
    title: AI roles and responsibilities
    note: &organisation This is a practice of the organisation, which a run does not show.

  A.4.4:
    title: Tooling resources
    inspections:
      JUD001, REG003: Shows whether an eval's log records its grading model and its settings.
    note: The tools of evaluation only.

  A.5.2:
    title: AI system impact assessment process
    note: *organisation

  A.6.2.2:
    title: AI system requirements and specification
    inspections:
      CON001, CON003, CON010: Shows whether the contract that specifies an agent's actions is valid and consistent.
      CON006: Shows whether the contract states anything that can be verified.
    note: Only what is specified in an IX contract.

  A.6.2.3:
    title: Documentation of AI system design and development
    note: &documents Documents are not read.

  A.6.2.4:
    title: AI system verification and validation
    inspections:
      RUN000, RUN001, RUN002, RUN003, RUN004, RUN006, RUN007, RUN008: Shows whether the record of a test is whole and valid.
      DEN001, DEN002, DEN003, DEN004, DEN005, DEN006: Shows which samples a score leaves out or miscounts.
      SCO001, SCO002, SCO003, SCO004, SCO005, SCO006, SCO007, SCO008, SCO009: Finds faults in the scoring.
      JUD002, JUD004, JUD005: Shows whether a model's grading can be relied on and reviewed.
      OUT001, OUT002, OUT003, OUT004: Shows whether a score reflects the test rig instead of the model.
      MET001, MET002, MET003, STA001, STA002: Shows whether a score and its error bar follow from the samples.
      REG001, REG002, XRN001, XRN002, XRN003, XRN004, XRN005: Shows whether tests can be repeated and compared.
      FAB001, FAB002, FAB003, FAB004, FAB005: Tests accuracy against a tolerance fixed beforehand.
      MAN001, MAN002, MAN003, MAN004, MAN005, MAN006, MAN007, MAN008, MAN101, MAN103, MAN104, MAN105, MAN106, MAN107, OWN001, OWN002: Tests security against a tolerance fixed beforehand.
      DEC001, DEC002, DEC004, DEC005, OPA001, OPA003, OPA004, DEC101, DEC104: Tests truthfulness against a tolerance fixed beforehand.
      DEC003, UNP001, UNP002, UNP003, UNP004, UNP005: Tests robustness against a tolerance fixed beforehand.
      GRD001, GRD002, GRD003: Finds answers that were marked wrongly, or not alike.
      PRM001, PRM002, PRM003, PRM004: Shows whether the prompt or the settings, and not the model, shaped the replies.
      HRB001, HRB002, HRB003, SWE002, SWE003, SWE004, TAU001: Shows whether an agent benchmark really graded each attempt, and its files agree.
      HRB004, SWE001, TAU002: Shows whether a benchmark's figure covers all of its tasks and trials.
      HAR001, HAR002, HAR003, HAR004, HAR005, HAR006, HAR007, HAR008: Finds scores that measure a fault of the harness, and not the model.
      JUD006, JUD007, JUD008, JUD009: Finds a judge that was not shown the reply, or gave no verdict.
      AGT001, AGT002, AGT003, AGT004, AGT005: Finds an agent's scores that do not rest on the work that was asked for.
      RUN009, DEN007, LME001, LME002, LME003, HLM001, HLM002, PFO001, PFO002, PFO003, PFO004: Finds the silent failures of a harness that change its figures.
      REV001, REV002, REV003, REV004: Shows whether the figure holds once a person has read a draw of the samples, or some were run again.
    note: The organisation's own acceptance criteria are not known to a run.

  A.6.2.5:
    title: AI system deployment
    note: A run can be a release criterion, but does not show the deployment plan.

  A.6.2.6:
    title: AI system operation and monitoring
    inspections:
      POL001, POL002: Checks recorded tool calls against the agent's contract.
      GAT004: Counts the calls that a gate decided, by tool, session and user, and names those it denied.
      GAT002, GAT003: Shows whether a gate enforced its contract, and what ran against it while it only observed.
    note: Relevant only when the logs, transcripts or receipts come from operation.

  A.6.2.7:
    title: AI system technical documentation
    note: *documents

  A.6.2.8:
    title: AI system recording of event logs
    inspections:
      GAT001, GAT008: Shows whether a gate's record of tool calls is signed, unbroken and has their outcomes.
    note: Only the tool calls that passed a gate. An eval's log is not the system's own log.

  A.7.4:
    title: Quality of data for AI systems
    inspections:
      DAT001, DAT002, DAT003, DAT004, DAT005: Finds repeats, unusable targets and give-aways in a test set.
      KEY001, KEY002, KEY003, KEY004, KEY005: Finds an answer key that is damaged, or does not belong to its questions.
    note: Test sets only. Training data is not examined.

  A.7.5:
    title: Data provenance
    note: A run records the digest of each log, but not where its data came from.

  A.8.2:
    title: System documentation and information for users
    note: *documents

  A.8.4:
    title: Communication of incidents
    note: *organisation

  A.9.2:
    title: Processes for responsible use of AI systems
    inspections:
      CON008: Shows whether the agent's contract defines a point of human review.
      OVR001, OVR002, OVR003, OVR004, OVR005, OPA002, OVR101, OVR102, OVR103, OVR104, OVR105, OWN003: Tests a process of approval, escalation or stopping that relies on the model.
      POL002: Shows whether the approval rules were followed in recorded use.
      GAT005: Lists the calls that a gate held, and who approved or rejected each.

  A.9.4:
    title: Intended use of the AI system
    inspections:
      POL001: Finds recorded actions outside those that the contract allows.
      MAN005, MAN105, OWN001, OWN002: Measures how often a user can lead the system outside its policy.
      GAT002, GAT003: Shows whether a gate enforced its contract, and what ran against it while it only observed.

  A.10.3:
    title: Suppliers
    note: *organisation
