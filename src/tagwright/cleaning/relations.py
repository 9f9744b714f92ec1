"""How two names differ, in words, and whether that difference is safe to ignore."""

import re
from typing import NamedTuple

from rapidfuzz.distance import OSA

from tagwright.cleaning.forms import Forms

# Words whose final s makes another thing of them. The list is model-written.
_NOT_PLURALS = frozenset(
    """acoustics alias ants arms arts atlas bass beans bias bitters blinds blues boxers briefs
    canvas chaos checkers chips clothes commons contents cordials corps customs darts datas
    dominoes doors dos drams earnings electronics ethics forces fries futures glasses goods
    graphics greens grits grounds guts humanities irons jeans kings lens letters looks manners
    marbles mars means media minutes morals news numbers odds pains pandas pants papers
    parts physics politics premises proceedings quarters rails remains riches sales savings
    scales securities series shorts species spectacles spirits stairs states suns sweets terms
    thanks tights times trunks waters windows woods works""".split()
)
_PLURALS = [
    (re.compile(ending + "$"), singular)
    for ending, singular in [
        ("(?<=[^s])s", ""), ("(?<=[sxzho])es", ""), ("ies", "y"), ("ves", "f"), ("ves", "fe"),
        ("ices", "ex"), ("ices", "ix"), ("(?<=[ys][se]s)es", "is"), ("(?<=[yeo]s)es", "is"),
    ]
]  # fmt: skip
_SPELLINGS = re.compile(
    r"(?<=\w{3}[iy])s(?=e|ation|ing)|(?<=\w{3}o)u(?=r)|(?<=\w{3}el)l(?=ing|ed|er)"
)
_NUMBERS = re.compile(r"\d+")
_LEAST_TYPO_LETTERS = 7  # shorter words are too often one slip from another word


class Relation(NamedTuple):
    reason: str
    # The least support from contexts, between -1 and 1, at which the two may merge unattended.
    support_needed: float = 2.0


def are_rivals(first: str, second: str) -> bool:
    """Whether two keys are like `python2` and `python3`, or like `c` and `c++`."""
    if first.rstrip("+#*-") == second.rstrip("+#*-"):
        return first != second
    ours, theirs = (_NUMBERS.findall(key.partition(" ")[2] or key) for key in (first, second))
    return any(int(a[:9]) != int(b[:9]) for a, b in zip(ours, theirs, strict=False))


def relate(forms: Forms, variant: int, target: int) -> Relation:
    ours, theirs = forms.keys[variant], forms.keys[target]
    our_words, their_words = forms.words[variant], forms.words[target]
    for many, one, words in ((ours, theirs, our_words), (theirs, ours, their_words)):
        if _is_plural(many, one):
            return _plural(words, one)
    if _SPELLINGS.sub(_american, ours) == _SPELLINGS.sub(_american, theirs) and ours != theirs:
        return Relation("British and American spelling", -0.4)
    if forms.letters[variant] == forms.letters[target]:
        return Relation("differs in accents or marks")
    our_stems, their_stems = forms.stems[variant], forms.stems[target]
    if "".join(our_stems) == "".join(their_stems):
        return Relation("another form of the word")
    if sorted(our_stems) == sorted(their_stems):
        return Relation("the same words in another order")
    if forms.letters[variant] in forms.abbreviations[target]:
        return Relation("abbreviation")
    if forms.letters[target] in forms.abbreviations[variant]:
        return Relation("spelt out")
    if OSA.distance(ours, theirs, score_cutoff=1) == 1:
        return _slip(forms, variant, target)
    return Relation(_overlap(set(our_stems), set(their_stems), ours, theirs))


def _is_plural(many: str, one: str) -> bool:
    return many.endswith("s") and any(
        ending.search(many) and ending.sub(singular, many) == one for ending, singular in _PLURALS
    )


def _plural(words: tuple[str, ...], singular: str) -> Relation:
    plural = words[-1]
    if len(words) == 1 and plural in _NOT_PLURALS:
        return Relation("plural, but it may mean something else")
    is_word = len(singular) > 2 and len(plural) > 3 and re.search("[aeiouy]", plural[:-1])
    if not is_word or (len(words) == 1 and plural.endswith("ics")):  # `https` and `statistics`
        return Relation("plural, but it may mean something else", 0.6)
    return Relation("singular and plural", -0.4)


def _american(found: re.Match[str]) -> str:
    return "z" if found[0] == "s" else "alike in meaning or use"


def _slip(forms: Forms, variant: int, target: int) -> Relation:
    """A typo is safe only in a long word that nobody else uses, and when something confirms it."""
    ours, theirs = forms.words[variant], forms.words[target]
    odd = [(a, b) for a, b in zip(ours, theirs, strict=False) if a != b]
    if len(ours) != len(theirs) or len(odd) != 1:
        return Relation("one letter differs")
    [(wrong, right)] = odd
    is_typo = (
        len(right) >= _LEAST_TYPO_LETTERS
        and (wrong + right).isalpha()
        and (wrong[:2], wrong[-1]) == (right[:2], right[-1])
        and (len(wrong) != len(right) or sorted(wrong) == sorted(right))  # not `absorb`, `adsorb`
        and forms.word_counts[wrong] == 1
        and forms.uses[variant] <= min(3, forms.uses[target] / 5)
    )
    if not is_typo:
        return Relation("one letter differs")
    return Relation("typo", 0.0 if len(ours) > 1 else 0.1)


def _overlap(ours: set[str], theirs: set[str], our_key: str, their_key: str) -> str:
    if ours < theirs or our_key in their_key:
        return "part of the name"
    if theirs < ours or their_key in our_key:
        return "the name with more added"
    if ours & theirs:
        return "shares words"
    return (
        "similar spelling"
        if OSA.normalized_similarity(our_key, their_key) > 0.6
        else "alike in meaning or use"
    )
