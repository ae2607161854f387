waivers:
  - {check: MET003, subjects: ["graded-*"], reason: This score is not published.}
  - {check: SCO004, subjects: [retired.eval], reason: This log was retired.}
