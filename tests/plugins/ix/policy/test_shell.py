import itertools
import shutil
import subprocess

import pytest

from ix.policy.errors import ConditionError
from ix.policy.shell import argv


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("git diff HEAD~1", ["git", "diff", "HEAD~1"]),
        ('git commit -m "fix(api): x; y"', ["git", "commit", "-m", "fix(api): x; y"]),
        ("git show stash@{0}", ["git", "show", "stash@{0}"]),
        ("grep '^a.*$' a#b", ["grep", "^a.*$", "a#b"]),
        (
            r"find . -name '*.py' -exec wc {} \;",
            ["find", ".", "-name", "*.py", "-exec", "wc", "{}", ";"],
        ),
        (r'echo "\$5 \d" a\ b', ["echo", r"$5 \d", "a b"]),
        ("echo 'a\nb'", ["echo", "a\nb"]),
    ],
)
def test_what_a_shell_takes_literally(command, words):
    assert argv(command) == words


@pytest.mark.parametrize(
    "command",
    [
        *("a; b", "a | b", "a & b", "a > b", "a\nb", "a\rb", "(a)", "a #b", "a ~", "a x=~/b"),
        *(
            "a *",
            "a ?",
            "a [b]",
            "a {b,c}",
            "a {1..3}",
            "a $b",
            "a `b`",
            "a $'b'",
            "a \\",
            "a '\0'",
        ),
        *('a "$b"', 'a "$(b)"', 'a "`b`"', 'a "\\\\$b"', 'a "b', "a\\\nb", "{ a }"),
    ],
)
def test_what_a_shell_would_expand(command):
    with pytest.raises(ConditionError):
        argv(command)


@pytest.mark.parametrize("shell", [name for name in ("sh", "bash") if shutil.which(name)])
def test_a_real_shell_reads_the_same_words(shell, tmp_path):
    expected = {}
    for signs in itertools.product("a '\"\\$~#{},=*", repeat=4):
        try:
            expected["".join(signs)] = argv(f"x {''.join(signs)}")
        except ConditionError:
            continue
    script = "".join(f"printf '<%s>' x {words}\necho\n" for words in expected)
    (tmp_path / "aaa").touch()
    done = subprocess.run([shell], input=script, cwd=tmp_path, capture_output=True, text=True)
    assert len(expected) > 3000
    assert done.stdout.splitlines() == ["".join(f"<{w}>" for w in ws) for ws in expected.values()]
