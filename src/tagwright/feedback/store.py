"""The SQLite file beside a model that holds the corrections it was sent."""

import datetime as dt
import secrets
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from itertools import chain
from pathlib import Path

import msgspec
from msgspec.structs import replace

from tagwright.corpus import Document
from tagwright.errors import InputError, TagwrightError
from tagwright.feedback import schema
from tagwright.files import PathLike, replacing

_COLUMNS = "id, received, title, text, user, tags, rejected, was_new"
_TAG_LISTS = (("feedback", "tags"), ("feedback", "rejected"), ("replaced", "tags"))
_POSITION = """SELECT position FROM feedback WHERE id = ?1
    UNION ALL SELECT position FROM replaced WHERE id = ?1"""
_AFTER = f"""SELECT position, {_COLUMNS}, (
        SELECT json_group_array(json_array(r.position, r.until, json(r.tags)))
        FROM replaced AS r WHERE r.successor = feedback.id
    ) FROM feedback WHERE position > ? ORDER BY position LIMIT ?"""


class StoreError(TagwrightError):
    """The feedback store cannot be read or written."""


class Feedback(msgspec.Struct, frozen=True):
    """A document with its right tags, and the tags that it should not have."""

    document: Document
    rejected: Sequence[str] = ()
    was_new: bool = False  # the model had not met this text when it arrived
    id: int = 0
    received: str = ""
    replaces: int | None = None  # when adding: the id of an item whose text has been edited since
    amended: bool = False  # when read: it took the place of an earlier item
    # When read: the right tags of an earlier item that it replaces, if the reader has had that one.
    outdated: Sequence[str] | None = None

    @property
    def rejection(self) -> Document:
        return replace(self.document, tags=self.rejected)


class Store:
    """Each call opens the file anew, so that none writes to one that has been deleted."""

    def __init__(self, model: PathLike) -> None:
        self.path = Path(f"{model}.feedback.sqlite")
        self.base_path = Path(f"{model}.feedback.base")

    def add(self, items: Sequence[Feedback]) -> list[int]:
        """Write all of the items to disk, or none, and return their ids.

        An item replaces its user's earlier ones for the same text. One that repeats the earlier
        item changes nothing, and gets its id.
        """
        with self._open(write=True) as database:
            database.execute("BEGIN IMMEDIATE")
            return [_add(database, item) for item in items]

    def holds(self, id_: int) -> bool:
        """Whether the item came to this store, even if it has been replaced or erased."""
        return bool(self._select(_POSITION, id_))

    def descendants(self) -> list[bytes]:
        """The digests of the model files that are the base model plus feedback alone."""
        with self._open(write=True) as database:
            return [digest for (digest,) in database.execute("SELECT digest FROM descendants")]

    def set_descendants(self, digests: Sequence[bytes]) -> None:
        with self._open(write=True) as database:
            database.execute("DELETE FROM descendants")
            database.executemany("INSERT INTO descendants VALUES (?)", zip(digests))

    def has_user(self, user: str) -> bool:
        return bool(self._select("SELECT 1 FROM feedback WHERE user = ? LIMIT 1", user))

    def tags(self) -> list[str]:
        """Every tag that an item gives, rejects or once gave, as it was typed."""
        each = (f"SELECT value FROM {table}, json_each({column})" for table, column in _TAG_LISTS)
        return [tag for (tag,) in self._select(" UNION ".join(each))]

    def erase(self, users: Sequence[str], tags: Mapping[str, Sequence[str]]) -> int:
        """Empty these users' items, and put what `tags` gives in the place of each of its keys.

        No trace is left in the file. The rows stay: a model whose `last_feedback` were gone would
        learn the whole store again. Returns how many items were changed.
        """

        def rewritten(cell: str) -> str:
            kept = (new for old in msgspec.json.decode(cell) for new in tags.get(old, [old]))
            return msgspec.json.encode(list(kept)).decode()

        self.base_path.unlink(missing_ok=True)  # it may hold those tags and histories
        if not self.path.exists():
            return 0
        with self._open(write=True) as database:
            database.execute("DELETE FROM descendants")
            database.executemany(
                "UPDATE replaced SET tags = '[]' "
                "WHERE successor IN (SELECT id FROM feedback WHERE user = ?)",
                zip(users),
            )
            erased = database.executemany(
                "UPDATE feedback SET received = '', title = '', text = '', user = NULL, "
                "tags = '[]', rejected = '[]', subject = NULL WHERE user = ?",
                zip(users),
            ).rowcount
            database.create_function("rewritten", 1, rewritten)
            database.execute("UPDATE replaced SET tags = rewritten(tags)")
            erased += database.execute(
                "UPDATE feedback SET tags = rewritten(tags), rejected = rewritten(rejected) "
                "WHERE tags != rewritten(tags) OR rejected != rewritten(rejected)"
            ).rowcount
            database.commit()
            database.execute("VACUUM")  # rows that were moved earlier have left copies behind
        return erased

    def after(self, id_: int = 0, size: int = 1000) -> Iterator[list[Feedback]]:
        """In batches, the items that arrived after this one, or all if it is not here."""
        start = next((row[0] for row in self._select(_POSITION, id_)), 0)
        reached, given = start, set[int]()
        while rows := self._select(_AFTER, reached, size):
            batch = []
            for _, *cells, history in rows:
                earlier = msgspec.json.decode(history)
                had = [tags for at, until, tags in earlier if at <= start < until or at in given]
                outdated = list(chain.from_iterable(had)) if had else None
                batch.append(replace(_item(*cells), amended=bool(earlier), outdated=outdated))
            yield batch
            given.update(row[0] for row in rows)
            reached = rows[-1][0]

    def export(self, path: PathLike, rejected: bool = False) -> int:
        """Write a corpus of the right tags, or of the rejected ones, and return its size."""
        count = 0
        with replacing(path) as file:
            for item in chain.from_iterable(self.after()):
                document = item.rejection if rejected else item.document
                if document.tags:
                    document = replace(document, id=str(item.id), date=item.received)
                    file.write(msgspec.json.encode(document) + b"\n")
                    count += 1
        return count

    def _select(self, query: str, *values: int | str) -> list[sqlite3.Row]:
        if not self.path.exists():
            return []
        with self._open() as database:
            return database.execute(query, values).fetchall()

    @contextmanager
    def _open(self, write: bool = False) -> Iterator[sqlite3.Connection]:
        """A connection whose changes are committed when the block succeeds."""
        try:
            if write and not self.path.exists():
                self.path.touch(0o600)  # it holds people's texts
            with closing(sqlite3.connect(self.path, timeout=30)) as database, database:
                database.execute("PRAGMA synchronous = EXTRA")
                database.execute("PRAGMA secure_delete = ON")
                self._prepare(database, write)
                yield database
        except (sqlite3.Error, OSError) as error:
            raise StoreError(
                f"{self.path} cannot be used: {error}. Check the disk and the folder's "
                "permissions, or move the file away to start a new one."
            ) from None

    def _prepare(self, database: sqlite3.Connection, write: bool) -> None:
        owner, version, tables = database.execute(
            "SELECT * FROM pragma_application_id, pragma_user_version, "
            "(SELECT count(*) FROM sqlite_master)"
        ).fetchone()
        if tables and owner != schema.APPLICATION_ID:
            raise StoreError(f"{self.path} is not a feedback store. Move it away.")
        if version > schema.FORMAT_VERSION:
            raise StoreError(
                f"{self.path} has store format {version}, and this tagwright reads up to "
                f"{schema.FORMAT_VERSION}. Upgrade tagwright."
            )
        if version < schema.FORMAT_VERSION:
            (schema.upgrade if write or not tables else schema.prepare_reading)(database)


def _add(database: sqlite3.Connection, item: Feedback) -> int:
    about = item.document
    subject = schema.subject_of(about.user, about.title, about.text)
    rows = database.execute(
        f"SELECT {_COLUMNS} FROM feedback WHERE subject = ?1 "
        "OR id = coalesce((SELECT successor FROM replaced WHERE id = ?2), ?2) AND received != ''",
        (subject, item.replaces),
    )
    earlier = [_item(*row) for row in rows]
    if any((one.document.user or None) != (about.user or None) for one in earlier):
        raise InputError(f"Item {item.replaces} is another user's, so it cannot be replaced.")
    if [_content(one) for one in earlier] == [_content(item)]:
        return earlier[0].id
    # Random, because a model's `last_feedback` must never match an item of another store.
    id_ = 1 + secrets.randbits(52)  # exact in JavaScript too
    now = dt.datetime.now(dt.UTC).isoformat(timespec="seconds")
    tags = (msgspec.json.encode(t).decode() for t in (about.tags, item.rejected))
    was_new = item.was_new or any(one.was_new for one in earlier)
    position = database.execute(
        f"INSERT INTO feedback ({_COLUMNS}, subject) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (id_, now, about.title, about.text, about.user, *tags, was_new, subject),
    ).lastrowid
    for one in earlier:
        database.execute("UPDATE replaced SET successor = ? WHERE successor = ?", (id_, one.id))
        database.execute(
            "INSERT INTO replaced SELECT id, position, ?, ?, tags FROM feedback WHERE id = ?",
            (position, id_, one.id),
        )
        database.execute("DELETE FROM feedback WHERE id = ?", (one.id,))
    return id_


def _content(item: Feedback) -> tuple[str, str, set[str], set[str]]:
    return item.document.title, item.document.text, set(item.document.tags), set(item.rejected)


def _item(
    id_: int, received: str, title: str, text: str, user: str, tags: str, wrong: str, was_new: int
) -> Feedback:
    document = Document(text, title, msgspec.json.decode(tags), user=user)
    return Feedback(document, msgspec.json.decode(wrong), bool(was_new), id_, received)
