"""Changing the tags in a note's source and nothing else, and changing them back."""

from collections import defaultdict, deque
from collections.abc import Sequence
from typing import NamedTuple

from tagwright.editing.listings import create_listing, edit_listing
from tagwright.editing.merging import Rewrite, merge
from tagwright.errors import InputError
from tagwright.formats.applied import Change, Origin, Patch, digest
from tagwright.formats.hashtags import Hashtag, between, find_hashtags
from tagwright.formats.markdown import Note, parse_note


class Retagged(NamedTuple):
    note: Note
    origins: list[Origin]  # of every tag that was written, and of the other uses of those tags
    stuck: list[str]  # hashtags that stay, because what they stand for cannot be one


def retag(note: Note, in_list: Rewrite, in_text: Rewrite, added: Sequence[str] = ()) -> Retagged:
    """Each rewrite is called once for every tag in its part of the note, in order."""
    body, inline, stuck = _retag_text(note, in_text)
    source, listed = _retag_lists(note, note.head + body, in_list, added)
    origins = listed + inline
    touched = {(one.tag, one.inline) for one in origins if one.was != (one.tag,)}
    return Retagged(
        _verified(source, note, listed, inline),
        [one for one in origins if (one.tag, one.inline) in touched],
        stuck,
    )


def _retag_text(note: Note, rewrite: Rewrite) -> tuple[str, list[Origin], list[str]]:
    body, parts, done, origins, stuck = note.body, [], 0, [], []
    for old in note.hashtags:
        tags = rewrite(old.tag)
        text = " ".join(f"#{tag}" + "#" * old.is_closed for tag in tags)
        if list(tags) != [old.tag] and not _reads_as(text, tags, body, old):
            stuck.append(old.tag)
            tags, text = [old.tag], body[old.start : old.end]
        before = body[done : old.start]
        parts += [before if tags else before.removesuffix(" "), text]
        origins += [Origin(tag, (old.tag,) * (not n), True) for n, tag in enumerate(tags)]
        done = old.end
    return "".join(parts) + body[done:], origins, stuck


def _reads_as(text: str, tags: Sequence[str], body: str, old: Hashtag) -> bool:
    """Whether the text gives these tags. For a topic, that depends on what it touches."""
    if old.is_closed:
        text = body[max(old.start - 1, 0) : old.start] + text + body[old.end : old.end + 1]
    return [one.tag for one in find_hashtags(text)] == list(tags)


def _retag_lists(
    note: Note, source: str, rewrite: Rewrite, added: Sequence[str]
) -> tuple[str, list[Origin]]:
    listings = note.front.listings if note.front else []
    additions = [Origin(tag, ()) for tag in added]
    if not note.front or not listings:
        return create_listing(source, note.front, added) if added else source, additions
    merged = [merge(listing.tags, rewrite) for listing in listings]
    for listing, (places, _) in sorted(
        zip(listings, merged, strict=True), key=lambda pair: -pair[0].start
    ):
        extra = added if listing is listings[-1] else ()
        if extra or places != [[tag] for tag in listing.tags]:
            source = edit_listing(source, listing, note.front.syntax, places, extra)
    return source, [origin for _, origins in merged for origin in origins] + additions


def _verified(source: str, old: Note, listed: list[Origin], inline: list[Origin]) -> Note:
    """Read the result back, so that a layout that nobody foresaw is skipped and not damaged."""
    if source == old.source:
        return old
    try:
        new = parse_note(source)
    except InputError:
        new = old
    values = [note.front.values if note.front else {} for note in (old, new)]
    words = ["".join(between(note.body, note.hashtags)).replace(" ", "") for note in (old, new)]
    if (
        new is old
        or new.listed != [one.tag for one in listed]
        or [one.tag for one in new.hashtags] != [one.tag for one in inline]
        or values[0] != values[1]
        or words[0] != words[1]
        or (new.front and not new.front.is_valid and (not old.front or old.front.is_valid))
    ):
        raise InputError("its tags cannot be changed without changing something else.")
    return new


def patch_between(old: Note, new: Note) -> Patch:
    start = _in_common(old.head, new.head)
    tail = _in_common(old.head[start:][::-1], new.head[start:][::-1])
    was = old.head[start : len(old.head) - tail]
    return Patch(digest(new.head), start, len(new.head) - tail, was)


def _in_common(first: str, second: str) -> int:
    shorter = min(len(first), len(second))
    return next((n for n in range(shorter) if first[n] != second[n]), shorter)


def revert(note: Note, change: Change) -> Note:
    """Take a change back, and keep whatever a person has done to the note since."""
    earlier: dict[tuple[str, bool], deque[Sequence[str]]] = defaultdict(deque)
    for origin in change.origins:
        earlier[origin.tag, origin.inline].append(origin.was)

    def back(inline: bool) -> Rewrite:
        return lambda tag: earlier[tag, inline].popleft() if earlier[tag, inline] else [tag]

    patch = change.patch
    if digest(note.head) != patch.digest:
        return retag(note, back(False), back(True)).note
    body = retag(note, lambda tag: [tag], back(True)).note.body
    return parse_note(note.head[: patch.start] + patch.was + note.head[patch.end :] + body)
