import random
import unicodedata

from ifixai_inspections.logs._normal_text import as_text, digest, normal

SPACES = [chr(code) for code in range(0x3100) if chr(code).isspace()]
LETTERS = ["a", "e", "=", "<", "\0", "\x7f", "é", "→", "中", "😀", "\ud800", "\u200b", "\u212b"]
MARKS = ["\u0301", "\u0323", "\u0338", "\u0344", "\u0345", "\u093c", "\u3099", "\u09be"]
COMPOSABLE = ["\u0928", "\u304b", "\u09c7", "\u1100", "\u1161", "\u11a8", "\uac00"]


def test_it_is_nfc_with_white_space_collapsed():
    chance = random.Random(0)
    pools = [SPACES, [" "], LETTERS, LETTERS[:4], MARKS, COMPOSABLE]
    for _ in range(20_000):
        some = chance.sample(pools, 3)
        text = "".join(chance.choice(chance.choice(some)) for _ in range(chance.randrange(9)))
        assert as_text(normal(text)) == " ".join(unicodedata.normalize("NFC", text).split())


def test_no_other_mark_combines_with_ascii():
    pairs = (unicodedata.decomposition(chr(code)).split() for code in range(0x20000))
    marks = {int(p[1], 16) for p in pairs if len(p) == 2 and p[0][0] != "<" and p[0] < "0080"}
    assert {chr(mark).encode()[0] for mark in marks} == {0xCC}


def test_digests_stay_as_runs_have_stored_them():
    assert digest(normal(" Cafe\u0301  au\r\nlait ")) == 0x250F05374A015CF8
