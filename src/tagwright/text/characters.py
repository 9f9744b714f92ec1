"""What the tokeniser knows about each character, worked out when it is first seen."""

import sys
import unicodedata

import numpy as np

from tagwright.compute.arrays import Ints

GAP, LETTER, DIGIT, MARK, SOLO = range(1, 6)
KIND_SHIFT = 24
PLAIN_MASK = (1 << KIND_SHIFT) - 1

# Scripts that put no spaces between words, or that glue endings on: each character is a word.
_SOLO_SCRIPTS = (
    "CJK", "IDEOGRAPHIC", "HIRAGANA", "KATAKANA", "HALFWIDTH KATAKANA", "BOPOMOFO", "YI SYLLABLE",
    "HANGUL SYLLABLE", "HANGUL CHOSEONG", "THAI", "LAO", "KHMER", "MYANMAR", "TIBETAN", "JAVANESE",
)  # fmt: skip
_JOINERS = "\u00ad\u200c\u200d"

# By code point: the kind, shifted, and the plain form (lower case, no accent). 0 is not yet seen.
TRAITS = np.zeros(sys.maxunicode + 1, np.uint32)


def code_points(text: str) -> Ints:
    """The text as numbers, each of which has its entry in TRAITS."""
    codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
    if not text.isascii():
        unusual = codes[codes > 127]
        for code in set(unusual[TRAITS[unusual] == 0].tolist()):
            TRAITS[code] = _traits(chr(code))
    return codes


def _traits(character: str) -> int:
    first, *rest = list(unicodedata.normalize("NFKD", character.replace("’", "'").casefold()))
    plain = first if all(map(unicodedata.combining, rest)) else character.lower()[0]
    return _kind(character) << KIND_SHIFT | ord(plain)


def _kind(character: str) -> int:
    category, name = unicodedata.category(character), unicodedata.name(character, "")
    if name.startswith("VARIATION SELECTOR"):
        return GAP
    if (
        category[0] == "M"
        or character in _JOINERS
        or "SEONG" in name.removeprefix("HANGUL CHOSEONG")
    ):
        return MARK
    if category[0] == "N":
        return DIGIT
    if category[0] == "L":
        return SOLO if name.startswith(_SOLO_SCRIPTS) else LETTER
    return SOLO if category == "So" and ord(character) >= 0x2600 else GAP  # emoji say something


TRAITS[:128] = [_traits(chr(code)) for code in range(128)]
