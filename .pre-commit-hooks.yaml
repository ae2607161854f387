- id: ix-check
  name: Check IX contracts
  description: Parses and validates each contract. It runs nothing and writes nothing.
  entry: ix check
  language: python
  files: (?i)\.ix$

- id: ix-format
  name: Format IX contracts
  description: Rewrites each contract in canonical form. Comments are kept.
  entry: ix format --write
  language: python
  files: (?i)\.ix$
