"""From targets to records.

`plan` decides what to run on what. `execute` walks the plan, in this process or through `workers`.
For each target, `examine` makes one `scan` and runs the bodies, whose `outcome` is a record in
the `journal`. The `ledger` signs the records. `runs`, `resume` and `replay` are the ways in.
"""
