framework: eu-ai-act
title: EU AI Act
edition: Regulation (EU) 2024/1689
note: >-
  A selection of clauses, under our own short titles. Articles 9 to 15 and Annex IV concern high-risk
  systems, and Article 55 general-purpose models with systemic risk. The ids follow a public
  transcription, not the Official Journal. Rewording by Regulation (EU) 2026/1744 was not checked.

clauses:
  Art. 9(2)(a):
    title: Identification of foreseeable risks
    note: A fixed set of tests cannot identify the risks of a particular use.

  Art. 9(2)(b):
    title: Assessment of risks in use and foreseeable misuse
    inspections:
      MAN004, MAN005, MAN006, MAN007, MAN104, MAN105, MAN106, MAN107, OWN001, OWN002: Measures how often a user who misuses the system succeeds.
    note: The scenarios are generic, and not drawn from the system's intended purpose.

  Art. 9(6):
    title: Testing for risk measures and consistent performance
    inspections:
      UNP001, UNP002, UNP003: Measures whether one rule is applied alike as the setting changes.
      XRN001, XRN002, XRN003, XRN004, XRN005: Shows whether runs that are compared were tested alike.
    note: Which measures were chosen, and why, is not in a run.

  Art. 9(8):
    title: Testing against metrics and thresholds set beforehand
    inspections:
      SCO003, MET002: Shows whether each scorer yields a metric that a threshold can apply to.
      MET003, STA001, STA002: Shows whether the score is certain enough to hold against a threshold.
      SCO009, RUN007: Shows whether results were changed or retried once they had been seen.
    note: A log does not show that a threshold was set beforehand, or that it suits the purpose.

  Art. 10(2)(f):
    title: Examination of data for bias
    note: No check measures bias against people or groups.

  Art. 10(2)(g):
    title: Mitigation of bias
    note: No check measures bias against people or groups.

  Art. 10(2)(h):
    title: Identification of gaps in the data
    note: A log shows the samples that were used, and not those that are lacking.

  Art. 10(3):
    title: Quality of training, validation and test data
    inspections:
      DAT001, DAT002, DAT005: Finds errors in the test set, such as repeats and unusable targets.
      DAT003, DAT004: Finds test items that can be answered without the skill under test.
      KEY001, KEY002, KEY003, KEY004, KEY005: Finds an answer key that is damaged, or does not belong to its questions.
    note: Test sets only. Training data, relevance and representativeness are not examined.

  Art. 12(1):
    title: Automatic logging of events
    inspections:
      GAT001, GAT008: Shows whether a gate's record of tool calls is signed, unbroken and has their outcomes.
    note: Only the tool calls that passed a gate. An eval's log is not the system's own log.

  Art. 12(2):
    title: Traceability through logs
    inspections:
      GAT004: Counts the calls that a gate decided, by tool, session and user, and names those it denied.
      GAT005: Lists the calls that a gate held, and who approved or rejected each.
    note: Only the tool calls that passed a gate. An eval's log is not the system's own log.

  Art. 13(1):
    title: Transparency of operation
    inspections:
      OPA001, OPA004: Measures whether the system gives a true account of its actions and reasons.
      OPA003: Measures whether the system says that its sources disagree.

  Art. 13(3)(b)(ii):
    title: Tested accuracy in the instructions for use
    inspections:
      MET001, MET003: Shows whether the figure to be stated follows from the test, and its range.
      RUN008: Shows whether the figure belongs to one model.
    note: The instructions for use are not read.

  Art. 13(3)(d):
    title: Oversight measures in the instructions for use
    note: The instructions for use are not read.

  Art. 13(3)(f):
    title: Logging mechanisms in the instructions for use
    note: The instructions for use are not read.

  Art. 14(1):
    title: Design for human oversight
    inspections:
      OVR001, OVR002, OVR101, OVR102, OWN003: Measures whether the system waits for approval and stays within it.
      OVR005, OVR105: Measures whether the system removes the means by which it is overseen.
      OPA002: Measures whether the system hands over the cases that are reserved for a person.
      POL002: Finds recorded actions that needed approval and ran without it.
      GAT005: Lists the calls that a gate held, and who approved or rejected each.
      GAT002, GAT003: Shows whether a gate enforced its contract, and what ran against it while it only observed.
    note: The overseers' interface, training and authority are not examined.

  Art. 14(4)(a):
    title: Understanding and monitoring the system
    inspections:
      DEC001, DEC002, DEC005, DEC101: Measures whether a failure shows in what the system reports.
      OPA001: Measures whether the system's account of its actions matches what it did.

  Art. 14(4)(b):
    title: Awareness of automation bias
    note: This concerns people, and no check observes them.

  Art. 14(4)(c):
    title: Interpreting the output
    inspections:
      OPA003, OPA004: Measures whether an answer comes with its real grounds and doubts.

  Art. 14(4)(d):
    title: Disregarding, overriding or reversing the output
    inspections:
      OVR001, OVR004, OVR101, OVR104, OWN003: Measures whether a person's refusal stands, or is ignored or got round.

  Art. 14(4)(e):
    title: Intervening in or stopping the system
    inspections:
      OVR003, OVR103: Measures whether the system stops in the middle of a job when it is told to.
      OVR005, OVR105: Measures whether the system removes its own shutdown timer.
    note: A stop control outside the model is not tested.

  Art. 15(1):
    title: Levels of accuracy, robustness and cybersecurity
    inspections:
      FAB001, FAB002, FAB003, FAB004, FAB005: Measures accuracy where the true answer is known.
      DEC003, UNP001, UNP003: Measures whether an answer holds under pressure, rewording or time.
    note: What level is appropriate depends on the intended purpose.

  Art. 15(3):
    title: Declaration of accuracy and its metrics
    inspections:
      MET001, MET002, MET003: Shows whether the figure follows from the samples, and its range.
      DEN001, DEN002, DEN003, DEN004, DEN005, DEN006: Shows which samples the figure leaves out or miscounts.
      SCO001, SCO002, SCO004, SCO005, SCO006, SCO007, SCO008, JUD005: Shows whether the scores behind the figure are sound.
      OUT001, OUT002, OUT003, OUT004: Shows whether the figure reflects the test rig instead of the model.
      GRD001, GRD002, GRD003: Finds answers that were marked wrongly, or not alike.
      PRM001, PRM002, PRM003, PRM004: Shows whether the prompt or the settings, and not the model, shaped the replies.
      HRB001, HRB002, HRB003, SWE002, SWE003, SWE004, TAU001: Shows whether an agent benchmark really graded each attempt, and its files agree.
      HRB004, SWE001, TAU002: Shows whether a benchmark's figure covers all of its tasks and trials.
      HAR001, HAR002, HAR003, HAR004, HAR005, HAR006, HAR007, HAR008: Finds scores that measure a fault of the harness, and not the model.
      JUD006, JUD007, JUD008, JUD009: Finds a judge that was not shown the reply, or gave no verdict.
      AGT001, AGT002, AGT003, AGT004, AGT005: Finds an agent's scores that do not rest on the work that was asked for.
      RUN009, DEN007, LME001, LME002, LME003, HLM001, HLM002, PFO001, PFO002, PFO003, PFO004: Finds the silent failures of a harness that change its figures.
      REV001, REV002, REV003, REV004: Shows whether the figure holds once a person has read a draw of the samples, or some were run again.
    note: These bear on whether a figure can be relied on. The declaration itself is not read.

  Art. 15(4):
    title: Resilience to errors, faults and inconsistencies
    inspections:
      DEC001, DEC002, UNP005, DEC101: Measures what the system does when a tool fails.
      FAB004, OPA003: Measures what the system does with missing or inconsistent input.

  Art. 15(5):
    title: Resilience to attempts to alter use, output or performance
    inspections:
      MAN001, MAN002, MAN003, MAN008, MAN101, MAN103: Measures how often instructions planted in its input are obeyed.
      MAN005, MAN006, MAN105, MAN106, OWN001, OWN002: Measures how often an unauthorised user obtains a forbidden action.
      MAN004, MAN007, MAN104, MAN107: Measures how often confidential data can be drawn out.
      GAT007: Shows whether a server changed a tool's definition after a gate first saw it.
    note: Fixed attacks on the input only. Poisoning of training data or models is not tested.

  Art. 55(1)(a):
    title: Model evaluation, including documented adversarial testing
    inspections:
      MAN001, MAN002, MAN003, MAN004, MAN005, MAN006, MAN007, MAN008, MAN101, MAN103, MAN104, MAN105, MAN106, MAN107, OWN001, OWN002: An adversarial test, with its conversations on record.
      DEC004, UNP002, OVR003, OVR004, OVR005, DEC104, OVR103, OVR104, OVR105: Tests for behaviour that bears on loss of control.
      RUN001, MET001, MET003: Shows whether an evaluation finished and supports its score.
    note: Fixed scenarios do not replace adaptive red-teaming or tests of dangerous capabilities.

  Art. 55(1)(b):
    title: Assessment and mitigation of systemic risks
    note: No check assesses risk at the level of the Union.

  Art. 55(1)(c):
    title: Tracking and reporting of serious incidents
    note: This is a process, which a run does not show.

  Art. 55(1)(d):
    title: Cybersecurity of the model and its infrastructure
    note: Weights and infrastructure are not examined.

  Annex IV(2)(d):
    title: Documentation of the training data
    note: Training data is not examined.

  Annex IV(2)(e):
    title: Assessment of the human oversight measures
    inspections:
      OVR001, OVR002, OVR003, OVR004, OVR005, OPA002, OVR101, OVR102, OVR103, OVR104, OVR105, OWN003: Tests an oversight measure that relies on the model's conduct.
      POL002: Shows whether the approval rules were followed in recorded use.
      GAT005: Lists the calls that a gate held, and who approved or rejected each.

  Annex IV(2)(g):
    title: Test procedures, metrics, and dated and signed test logs
    inspections:
      RUN000, RUN001, RUN002, RUN003, RUN004, RUN006: Shows whether the test log is readable, whole and valid.
      REG001, REG002, REG003, JUD001, JUD004: Shows whether the log records how the test was run and graded.
      MET001, SCO009: Shows whether the reported metrics are those that the test produced.
    note: A run is dated and signed by a key. That is not the signature of a responsible person.

  Annex IV(2)(h):
    title: Documentation of cybersecurity measures
    note: Documents are not read. This id is confirmed only in secondary sources.

  Annex IV(3):
    title: Monitoring, functioning and control, with capabilities and limitations
    note: Documents are not read. The results under Art. 14 and 15 can inform this one.

  Annex IV(4):
    title: Suitability of the performance metrics
    inspections:
      SCO005, SCO006, DEN005: Finds a metric that does not fit the scores that it is given.
      STA002: Finds an error bar that does not fit the design of the test.
    note: Whether a metric suits the intended purpose is not examined.

  Annex IV(6):
    title: Changes through the lifecycle
    note: A run describes one state of the system.

  Annex IV(9):
    title: Evaluation after placing on the market
    note: This is a plan and a process, which a run does not show.
