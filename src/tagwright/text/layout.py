"""What a text's layout says, apart from its words. Every character keeps its place."""

import re
from collections.abc import Sequence

from tagwright.corpus import Corpus

_SOFT_HYPHEN = "\u00ad"  # which the tokeniser reads through
_BROKEN_WORD = re.compile(rf"[-{_SOFT_HYPHEN}](?<=[^\W\d_]{{2}}.)\r?\n[ \t]*(?=(\w))")
_UNTICKED = re.compile(r"^[ \t>]*(?:[-*+][ \t]+)?\[ \] .*", re.MULTILINE)
_TICKED = re.compile(r"\[[xX]\] ")


def as_meant(corpus: Corpus) -> Sequence[str]:
    """The texts, with words joined where a line's end broke them, and without the boxes of a
    form that its writer did not tick. A list with no tick at all may be things to do, and stays."""
    texts, joined = corpus.texts, "".join(corpus.texts)
    if _may_break_words(joined):
        texts = [_BROKEN_WORD.sub(_mended, one) if _may_break_words(one) else one for one in texts]
    if "]" in joined and "[ ] " in joined:
        texts = [_UNTICKED.sub(_blank, text) if _TICKED.search(text) else text for text in texts]
    return texts


def _may_break_words(text: str) -> bool:
    # One character is found many times sooner than a run of them.
    return "-\n" in text or _SOFT_HYPHEN in text or ("\r" in text and "-\r\n" in text)


def _mended(gap: re.Match[str]) -> str:
    return _SOFT_HYPHEN * len(gap[0]) if gap[1].islower() else gap[0]


def _blank(line: re.Match[str]) -> str:
    return " " * len(line[0])
