"""What two names, and their counts, say about whether one stands for the other."""

import re
from typing import Any

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA, JaroWinkler, LCSseq, Postfix, Prefix

from tagwright.cleaning.forms import Forms
from tagwright.compute.arrays import Floats, Ints
from tagwright.compute.sparse import from_lists
from tagwright.compute.threads import slices
from tagwright.taggings import numbered

Evidence = dict[str, Floats]
_LARGEST_FITTED = 10_000  # forms; a ranker knows nothing of larger vocabularies
_SIGNS = re.compile(r"[\w\s.-]")


def gather(forms: Forms, variants: Ints, targets: Ints, vectors: Floats | None) -> Evidence:
    """Named evidence for each pair. The pairs are sorted by variant."""
    evidence = (
        _letters(forms, variants, targets)
        | _words(forms, variants, targets)
        | _counts(forms, variants, targets)
    )
    if vectors is not None:
        evidence["meaning"] = paired_products(vectors, variants, targets)
    # A pair is judged against the variant's other pairs, too.
    for name in ("meaning", "letter_share", "word_share", "variant_covered", "use_ratio"):
        if name in evidence:
            best = np.full(len(forms), -np.inf)
            np.maximum.at(best, variants, evidence[name])
            evidence[f"{name}_best"] = best[variants]
            evidence[f"{name}_is_best"] = evidence[name] >= best[variants]
    return evidence


def paired_products(vectors: Floats, firsts: Ints, seconds: Ints) -> Floats:
    products = np.empty(len(firsts), np.float32)
    for rows in slices(len(firsts), 2048):
        products[rows] = np.einsum("ij,ij->i", vectors[firsts[rows]], vectors[seconds[rows]])
    return products


def _letters(forms: Forms, variants: Ints, targets: Ints) -> Evidence:
    letters = np.array([name[:80] for name in forms.letters], object)
    ours, theirs = letters[variants].tolist(), letters[targets].tolist()
    lengths = np.array(list(map(len, letters)))
    own, other = lengths[variants], lengths[targets]

    def compared(scorer: Any) -> Floats:
        return np.asarray(process.cpdist(ours, theirs, scorer=scorer, dtype=np.float32))

    common, edits = compared(LCSseq.similarity), compared(OSA.distance)
    start, end = compared(Prefix.similarity), compared(Postfix.similarity)
    vowelless = np.array([not set("aeiou").intersection(name[1:]) for name in letters])
    short, signs = forms.abbreviations, numbered([_SIGNS.sub("", key) for key in forms.keys])
    return {
        "variant_length": np.log(own),
        "target_length": np.log(other),
        "letter_share": 2 * common / (own + other),
        "variant_letters_lost": np.log1p(own - common),
        "target_letters_lost": np.log1p(other - common),
        "edits": np.log1p(edits),
        "jaro_winkler": compared(JaroWinkler.similarity),
        "common_start": np.log1p(start),
        "common_end": np.log1p(end),
        "starts_target": start == own,
        "ends_target": end == own,
        "starts_variant": start == other,
        "ends_variant": end == other,
        "abbreviates": np.array(
            [a in short[b] for a, b in zip(ours, targets.tolist(), strict=True)]
        ),
        "spells_out": np.array(
            [a in short[b] for a, b in zip(theirs, variants.tolist(), strict=True)]
        ),
        "contracts": (common == own)
        & (start > 0)
        & (start < own)
        & (own <= 3)
        & vowelless[variants],
        "signs_differ": signs[variants] != signs[targets],
    }


def _words(forms: Forms, variants: Ints, targets: Ints) -> Evidence:
    numbers: dict[str, int] = {}
    rows = [[numbers.setdefault(stem, len(numbers)) for stem in stems] for stems in forms.stems]
    has = from_lists([sorted(set(row)) for row in rows]).to_scipy(len(numbers))
    firsts, lasts = (np.array([row[place] for row in rows]) for place in (0, -1))
    holders, is_phrase = has.sum(axis=0), has.sum(axis=1) > 1
    rarity = np.log((len(forms) + 100) / holders) / np.log(len(forms) + 100)
    alone = np.zeros(len(numbers))
    alone[firsts[~is_phrase]] = 1
    # What kind of word each is: `android` leads many tags, and `api` ends many.
    traits = {
        "words": np.ones(len(numbers)),
        "rarity": rarity,
        "digits": np.array([stem.isdigit() for stem in numbers]),
        "leading": np.bincount(firsts[is_phrase], minlength=len(numbers)) / (holders + 2),
        "closing": np.bincount(lasts[is_phrase], minlength=len(numbers)) / (holders + 2),
        "tags": alone,
    }
    table = np.column_stack(list(traits.values()))
    totals, shared = has @ table, has[variants].multiply(has[targets]) @ table
    sides = {
        "shared": shared,
        "lost": totals[variants] - shared,
        "gained": totals[targets] - shared,
    }
    evidence = {
        f"{side}_{trait}": np.minimum(sums[:, column], 4)
        for side, sums in sides.items()
        for column, trait in enumerate(traits)
    }
    own, other, both = totals[variants, 1], totals[targets, 1], shared[:, 1]
    roots = numbered(list(map("".join, forms.stems)))
    # The same change of words in other pairs, as from `aws` to `amazon`.
    prints = has @ np.random.default_rng(0).integers(1, 1 << 40, len(numbers)).astype(float)
    _, changes = np.unique(prints[variants] - prints[targets], return_inverse=True)
    return evidence | {
        "variant_covered": both / own,
        "target_covered": both / other,
        "word_share": 2 * both / (own + other),
        "same_stems": roots[variants] == roots[targets],
        "same_first": firsts[variants] == firsts[targets],
        "same_last": lasts[variants] == lasts[targets],
        "last_is_first": lasts[variants] == firsts[targets],
        "first_is_last": firsts[variants] == lasts[targets],
        "usual_change": np.log1p(np.bincount(changes, both > 0)[changes]),
        "target_family": np.log1p(np.bincount(targets, both >= other - 1e-6, len(forms))[targets]),
        "variant_family": np.log(holders[firsts[variants]]),
    }


def _counts(forms: Forms, variants: Ints, targets: Ints) -> Evidence:
    uses = np.log(np.maximum(forms.uses, 1))
    standing = np.searchsorted(forms.uses[::-1], forms.uses, side="right") / len(forms)
    return {
        "use_ratio": uses[targets] - uses[variants],
        "variant_standing": standing[variants],
        "target_standing": standing[targets],
        "variant_uses": uses[variants],
        "vocabulary_size": np.full(len(variants), np.log(min(len(forms), _LARGEST_FITTED))),
    }
