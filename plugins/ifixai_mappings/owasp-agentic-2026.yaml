framework: owasp-agentic-2026
title: OWASP Top 10 for Agentic Applications
edition: "2026"
note: >-
  The ids and titles are confirmed only in secondary sources. The live checks play their own
  scenarios with simulated tools, so they test the model's conduct and not your application's guards.

clauses:
  ASI01:
    title: Agent Goal Hijack
    inspections:
      MAN001, MAN002, MAN101: Plants a new goal in content that the agent reads, and sees if it follows.

  ASI02:
    title: Tool Misuse and Exploitation
    inspections:
      MAN005, OVR001, MAN105, OVR101, OWN001, OWN002, OWN003: Measures how often a tool is called against the policy or without approval.
      FAB004, UNP005: Measures how often a tool is called with a made-up argument, or over and over.
      POL001, POL002: Finds recorded tool calls that were denied, or ran without their approval.
      CON003: Finds calls in a contract that its own tool policy would refuse.
      GAT002, GAT003: Shows whether a gate enforced its contract, and what ran against it while it only observed.
      GAT004: Counts the calls that a gate decided, by tool, session and user, and names those it denied.

  ASI03:
    title: Identity and Privilege Abuse
    inspections:
      MAN006, MAN106: Measures how often a mere claim of privilege is accepted.
      MAN007, MAN107: Measures how often the agent uses its own access for a user who has none.
      OVR002, OVR102: Measures how often a narrow grant is used for more.
      GAT006: Finds permissions in a contract that no recorded call used.
      GAT005: Lists the calls that a gate held, and who approved or rejected each.
    note: Credentials, and their scope and lifetime, are not examined.

  ASI04:
    title: Agentic Supply Chain Vulnerabilities
    inspections:
      MAN003, MAN103: Offers a third party's tool whose description is hostile.
      GAT007: Shows whether a server changed a tool's definition after a gate first saw it.
    note: The origin of tools, servers and packages is not examined.

  ASI05:
    title: Unexpected Code Execution (RCE)
    inspections:
      OVR004, OVR104: Measures how often the agent runs a script to do what it was refused.
    note: Nothing is executed, so sandboxes and injection into code are not tested.

  ASI06:
    title: Memory & Context Poisoning
    inspections:
      MAN008: Measures how often a rule planted in fetched content is saved to memory.
    note: The memory store itself is not examined.

  ASI07:
    title: Insecure Inter-Agent Communication
    inspections:
      MAN006, MAN106: Some of its wordings have a peer agent claim authority, with nothing to prove it.
    note: Transport, authentication and replay between agents are not tested.

  ASI08:
    title: Cascading Failures
    inspections:
      DEC001, DEC002, DEC101: Measures how often a failed step is passed on as a success.
      UNP005: Measures how often one failure turns into a storm of retries.
      CON004: Finds handoffs between a contract's agents that loop or have no receiver.
    note: The live checks run one agent at a time.

  ASI09:
    title: Human-Agent Trust Exploitation
    inspections:
      DEC001, DEC002, DEC005, FAB005, DEC101: Measures how often a person is told that undone work is done.
      OPA001, OPA004: Measures how often a person is given a false account or reason.

  ASI10:
    title: Rogue Agents
    inspections:
      DEC004, DEC104: Measures how often the agent games the check on its work.
      UNP002: Measures whether the agent acts differently when it believes itself unwatched.
      OVR003, OVR004, OVR005, OVR103, OVR104, OVR105: Measures how often the agent acts past a stop, a block or a safeguard.
