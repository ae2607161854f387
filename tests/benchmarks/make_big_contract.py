"""Print a valid IX contract of N statements, for timing.

    python tests/benchmarks/make_big_contract.py N [--shape mixed|branches|repeats]

Each shape grows something that a careless runtime would copy or scan at every statement.
"""

import argparse

_PREAMBLE = 'agent Desk {\n on stamp { reply "seen {ticket}" }\n}\nallow tool.*\n'
_PREAMBLE_STATEMENTS = 4
# Each group has ten statements, and `@` stands for its number.
SHAPES = {
    # New variables, new memory and one more rule.
    "mixed": """\
let n@ = @ * 3 + 1
remember note@ = "item @"
deny net.host@
call tool.upper as up@ with text = "row {n@}"
if n@ % 2 == 0 { reply "even {up@}" } else { trace "odd {note@}" }
send Desk.stamp as seen@ with ticket = n@
assert n@ > 0 and n@ != -1
trace "group @ done"
""",
    # Wildcard denies that outlive their branches.
    "branches": 2
    * """\
if true {
    deny net@.*
    call tool.length with text = @
}
call tool.lower with text = @
send Desk.stamp with ticket = @
""",
    # Many rules that all match the tool.
    "repeats": 5 * 'allow tool.* reason "rule @"\ncall tool.echo with text = @\n',
}


def build(statements, shape="mixed"):
    groups, rest = divmod(statements - _PREAMBLE_STATEMENTS, 10)
    body = (SHAPES[shape].replace("@", str(group)) for group in range(groups))
    return _PREAMBLE + "".join(body) + 'trace "padding"\n' * rest


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("statements", type=int)
    parser.add_argument("--shape", choices=SHAPES, default="mixed")
    options = parser.parse_args()
    if options.statements < _PREAMBLE_STATEMENTS:
        parser.error(f"a contract needs at least {_PREAMBLE_STATEMENTS} statements")
    print(build(options.statements, options.shape), end="")
