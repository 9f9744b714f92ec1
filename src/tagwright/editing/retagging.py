"""Changing the tags in a note's source and nothing else, and changing them back."""

from collections import defaultdict, deque
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from tagwright.editing.listings import edit_listing
from tagwright.editing.merging import Rewrite, merge
from tagwright.editing.new_listings import Style, create_listing
from tagwright.errors import InputError
from tagwright.formats.documents.hashtags import Hashtag, between, find_hashtags
from tagwright.formats.notes.applied import Change, Origin, Patch, digest
from tagwright.formats.notes.markdown import Note, parse_note


class Retagged(NamedTuple):
    note: Note
    origins: list[Origin]  # of every tag that was written, and of the other uses of those tags
    stuck: list[str]  # hashtags that stay, because what they stand for cannot be one


def retag(
    note: Note,
    in_list: Rewrite,
    in_text: Rewrite,
    added: Sequence[str] = (),
    usual: Style | None = None,
) -> Retagged:
    """Each rewrite is called once for every tag in its part of the note, in order."""
    body, inline, stuck = _retag_text(note, in_text)
    source, listed = _retag_lists(note, note.head + body, in_list, added, usual)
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
        text = " ".join(_hashtag(tag, old, note) for tag in tags)
        if list(tags) == [old.tag] or not _reads_as(text, tags, note, old):
            stuck += [old.tag] * (list(tags) != [old.tag])
            tags, text = [old.tag], body[old.start : old.end]
        before = body[done : old.start]
        parts += [before if tags else before.removesuffix(" "), text]
        origins += [Origin(tag, (old.tag,) * (not n), True) for n, tag in enumerate(tags)]
        done = old.end
    return "".join(parts) + body[done:], origins, stuck


def _hashtag(tag: str, old: Hashtag, note: Note) -> str:
    """Logseq's brackets are used where they are needed, or where the writer likes them."""

    def needs_brackets(name: str) -> bool:
        return [one.tag for one in find_hashtags(f"#{name}")] != [name]

    is_logseq = note.conventions.properties or (note.front and note.front.syntax == "properties")
    if (old.is_bracketed and not needs_brackets(old.tag)) or (
        (is_logseq or old.is_bracketed) and needs_brackets(tag)
    ):
        return f"#[[{tag}]]"
    return f"#{tag}" + "#" * old.is_closed


def _reads_as(text: str, tags: Sequence[str], note: Note, old: Hashtag) -> bool:
    """Whether the text gives these tags. For a topic, that depends on what it touches."""
    if old.is_closed:
        body = note.body
        text = body[max(old.start - 1, 0) : old.start] + text + body[old.end : old.end + 1]
    return [one.tag for one in find_hashtags(text, note.conventions.whole_hashtags)] == list(tags)


def _retag_lists(
    note: Note, source: str, rewrite: Rewrite, added: Sequence[str], usual: Style | None
) -> tuple[str, list[Origin]]:
    conventions, listings = note.conventions, note.front.listings if note.front else []
    shown = [one for one in listings if one.key.lower() not in conventions.old_keys]
    additions, origins = [Origin(tag, ()) for tag in added], list[Origin]()
    if inherited := note.inherited:  # a list of its own will hide these, so it must repeat them
        places, origins = merge(inherited, rewrite)
        origins += additions
        if (tags := [*chain(*places), *added]) == inherited:
            return source, origins
        if note.front and listings:
            return edit_listing(source, listings[-1], note.front.syntax, [], tags, True), origins
        return create_listing(note, source, tags, usual), origins
    merged = [merge(listing.tags, rewrite) for listing in listings]
    for listing, (_, own) in zip(listings, merged, strict=True):
        origins += own + additions * (shown[-1:] == [listing])
    if added and not shown:  # after any list under an old key, whose place therefore holds
        source, origins = create_listing(note, source, added, usual), origins + additions
    for listing, (places, _) in sorted(
        zip(listings, merged, strict=True), key=lambda pair: -pair[0].start
    ):
        extra = added if shown[-1:] == [listing] else ()
        if note.front and (extra or places != [[tag] for tag in listing.tags]):
            syntax = note.front.syntax
            source = edit_listing(source, listing, syntax, places, extra, conventions.lists_only)
    return source, origins


def _verified(source: str, old: Note, listed: list[Origin], inline: list[Origin]) -> Note:
    """Read the result back, so that a layout that nobody foresaw is skipped and not damaged."""
    if source == old.source:
        return old
    try:
        new = parse_note(source, old.conventions)
    except InputError:
        new = old
    values = [note.front.values if note.front else {} for note in (old, new)]
    words = ["".join(between(note.body, note.hashtags)).replace(" ", "") for note in (old, new)]
    if not old.front:  # JSON and properties are followed by a line end that is not theirs
        words = [one.lstrip("\r\n") for one in words]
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
    gained = _blank_start(new.body) - _blank_start(old.body)  # what sets new front matter apart
    return Patch(digest(new.head), start, len(new.head) - tail + gained, was)


def _blank_start(body: str) -> int:
    return len(body) - len(body.lstrip("\r\n"))


def _in_common(first: str, second: str) -> int:
    shorter = min(len(first), len(second))
    return next((n for n in range(shorter) if first[n] != second[n]), shorter)


def revert(note: Note, change: Change) -> str:
    """Take a change back, and keep whatever a person has done to the note since."""
    earlier: dict[tuple[str, bool], deque[Sequence[str]]] = defaultdict(deque)
    for origin in change.origins:
        earlier[origin.tag, origin.inline].append(origin.was)

    def back(inline: bool) -> Rewrite:
        return lambda tag: earlier[tag, inline].popleft() if earlier[tag, inline] else [tag]

    patch = change.patch
    if digest(note.head) != patch.digest:
        known = {old for origin in change.origins for old in origin.was}.union(note.tags)
        removed = [tag for tag in change.renamed if tag not in known]  # by a person, in the page
        return retag(note, back(False), back(True), removed).note.source
    body = retag(note, lambda tag: [tag], back(True)).note.body
    body = body[min(max(patch.end - len(note.head), 0), _blank_start(body)) :]
    head = note.head[: patch.start] + patch.was + note.head[patch.end :]
    return head + body
