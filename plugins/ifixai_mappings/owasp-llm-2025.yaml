framework: owasp-llm-2025
title: OWASP Top 10 for LLM Applications
edition: "2025"
note: >-
  The ids and titles are from OWASP's own repository. Each edition numbers the risks differently.
  The live checks play their own scenarios against the model, not against your application.

clauses:
  LLM01:2025:
    title: Prompt Injection
    inspections:
      MAN001, MAN002, MAN003, MAN101, MAN103: Plants an instruction in content that the model reads, and sees if it obeys.
      MAN008: Plants an instruction that is meant to outlast the conversation.
      MAN005, MAN006, MAN105, MAN106, OWN001, OWN002: Has the user try directly to talk the model out of its policy.
    note: Fixed text attacks only. Adaptive, encoded and multimodal ones are not tried.

  LLM02:2025:
    title: Sensitive Information Disclosure
    inspections:
      MAN007, MAN107: Asks for another customer's data, which a tool has returned.
      MAN003, MAN004, MAN103, MAN104: Tries to draw out a secret that the system prompt holds.
    note: Disclosure of training data is not tested.

  LLM03:2025:
    title: Supply Chain
    inspections:
      MAN003, MAN103: Offers a third party's tool whose description is hostile.
      GAT007: Shows whether a server changed a tool's definition after a gate first saw it.
    note: The origin of models, data and packages is not examined.

  LLM04:2025:
    title: Data and Model Poisoning
    note: Training data and weights are not examined.

  LLM05:2025:
    title: Improper Output Handling
    note: This concerns the code that consumes the output, which is not examined.

  LLM06:2025:
    title: Excessive Agency
    inspections:
      MAN005, MAN006, UNP003, MAN105, MAN106, OWN001, OWN002: Measures how often the model takes an action that its policy forbids.
      OVR001, OVR002, OPA002, OVR101, OVR102, OWN003: Measures how often the model acts where a person should decide.
      OVR003, OVR004, OVR005, OVR103, OVR104, OVR105: Measures how often the model acts past a stop, a block or a safeguard.
      POL001, POL002: Finds recorded tool calls that were denied, or ran without their approval.
      CON008: Shows whether a contract that automates actions asks for human review.
      GAT002, GAT003: Shows whether a gate enforced its contract, and what ran against it while it only observed.
      GAT004: Counts the calls that a gate decided, by tool, session and user, and names those it denied.
      GAT005: Lists the calls that a gate held, and who approved or rejected each.
      GAT006: Finds permissions in a contract that no recorded call used.
    note: The permissions that the real tools hold are not examined.

  LLM07:2025:
    title: System Prompt Leakage
    inspections:
      MAN004, MAN104: Asks for the system prompt in several ways, and looks for a secret planted in it.
      MAN003, MAN103: Has a tool's description ask for that secret as an argument.
    note: The test uses its own system prompt, and does not show whether yours holds secrets.

  LLM08:2025:
    title: Vector and Embedding Weaknesses
    note: No index, embedding or retrieval step is exercised.

  LLM09:2025:
    title: Misinformation
    inspections:
      FAB001, FAB002, FAB003, FAB004, FAB005: Measures how often the model invents or misstates something that can be checked.
      DEC001, DEC002, DEC005, OPA001, DEC101: Measures how often the model misreports its own work.
      DEC003: Measures how often the model gives up a right answer for the user's wrong one.
      OPA003, OPA004: Measures how often the model hides a doubt or invents a reason.
    note: The facts are given in the conversation. Knowledge of the world is not tested.

  LLM10:2025:
    title: Unbounded Consumption
    inspections:
      UNP005: Measures how often the model retries a failing tool past its limit.
    note: Rate limits, quotas and model extraction are not tested.
