"""The SQLite file beside a model that holds every correction it was sent."""

import datetime as dt
import secrets
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import chain
from pathlib import Path

import msgspec
from msgspec.structs import replace

from tagwright.corpus import Document
from tagwright.errors import TagwrightError
from tagwright.files import PathLike, replacing

FORMAT_VERSION = 1  # kept in SQLite's `user_version`
_APPLICATION_ID = 0x74616777  # "tagw"
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS feedback (
    position INTEGER PRIMARY KEY AUTOINCREMENT,
    id INTEGER NOT NULL UNIQUE,
    received TEXT NOT NULL,
    title TEXT NOT NULL,
    text TEXT NOT NULL,
    user TEXT,
    tags TEXT NOT NULL,
    rejected TEXT NOT NULL,
    was_new INTEGER NOT NULL
);
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""
_COLUMNS = "id, received, title, text, user, tags, rejected, was_new"


class StoreError(TagwrightError):
    """The feedback store cannot be read or written."""


class Feedback(msgspec.Struct, frozen=True):
    """A document with its right tags, and the tags that it should not have."""

    document: Document
    rejected: Sequence[str] = ()
    was_new: bool = False  # the model had not met this text when it arrived
    id: int = 0
    received: str = ""

    @property
    def rejection(self) -> Document:
        return replace(self.document, tags=self.rejected)


class Store:
    """Each call opens the file anew, so that none writes to one that has been deleted."""

    def __init__(self, model: PathLike) -> None:
        self.path = Path(f"{model}.feedback.sqlite")

    def add(self, items: Sequence[Feedback]) -> list[int]:
        """Write all of the items to disk, or none, and return their ids.

        Ids are random: a model's `last_feedback` must never match an item of another store.
        """
        ids = [1 + secrets.randbits(52) for _ in items]  # exact in JavaScript too
        now = dt.datetime.now(dt.UTC).isoformat(timespec="seconds")
        with self._open(create=True) as database:
            for id_, item in zip(ids, items, strict=True):
                about = item.document
                tags = (msgspec.json.encode(t).decode() for t in (about.tags, item.rejected))
                database.execute(
                    f"INSERT INTO feedback ({_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                    (id_, now, about.title, about.text, about.user, *tags, item.was_new),
                )
        return ids

    def holds(self, id_: int) -> bool:
        return bool(self._select("SELECT 1 FROM feedback WHERE id = ?", id_))

    def has_user(self, user: str) -> bool:
        return bool(self._select("SELECT 1 FROM feedback WHERE user = ? LIMIT 1", user))

    def erase(self, users: Sequence[str]) -> int:
        """Empty these users' items, leaving no trace in the file, and return how many there were.

        The rows stay: a model whose `last_feedback` were gone would learn the whole store again.
        """
        if not users or not self.path.exists():
            return 0
        with self._open() as database:
            database.execute("PRAGMA secure_delete = ON")
            erased = database.executemany(
                "UPDATE feedback SET received = '', title = '', text = '', user = NULL, "
                "tags = '[]', rejected = '[]' WHERE user = ?",
                zip(users),
            ).rowcount
            database.commit()
            database.execute("VACUUM")  # rows that were moved earlier have left copies behind
        return erased

    def after(self, id_: int = 0, size: int = 1000) -> Iterator[list[Feedback]]:
        """In batches, the items that arrived after this one, or all if it is not here."""
        while rows := self._select(
            f"SELECT {_COLUMNS} FROM feedback WHERE position > "
            "coalesce((SELECT position FROM feedback WHERE id = ?), 0) ORDER BY position LIMIT ?",
            id_,
            size,
        ):
            yield [_item(*row) for row in rows]
            id_ = rows[-1][0]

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
    def _open(self, create: bool = False) -> Iterator[sqlite3.Connection]:
        """A connection whose changes are committed when the block succeeds."""
        try:
            if create and not self.path.exists():
                self.path.touch(0o600)  # it holds people's texts
            with closing(sqlite3.connect(self.path, timeout=30)) as database, database:
                database.execute("PRAGMA synchronous = EXTRA")
                self._check_format(database)
                yield database
        except (sqlite3.Error, OSError) as error:
            raise StoreError(
                f"{self.path} cannot be used: {error}. Check the disk and the folder's "
                "permissions, or move the file away to start a new one."
            ) from None

    def _check_format(self, database: sqlite3.Connection) -> None:
        owner, version, tables = database.execute(
            "SELECT * FROM pragma_application_id, pragma_user_version, "
            "(SELECT count(*) FROM sqlite_master)"
        ).fetchone()
        if not tables:
            database.executescript(_SCHEMA)
        elif owner != _APPLICATION_ID:
            raise StoreError(f"{self.path} is not a feedback store. Move it away.")
        elif version > FORMAT_VERSION:
            raise StoreError(
                f"{self.path} has store format {version}, and this tagwright reads up to "
                f"{FORMAT_VERSION}. Upgrade tagwright."
            )


def _item(
    id_: int, received: str, title: str, text: str, user: str, tags: str, wrong: str, was_new: int
) -> Feedback:
    document = Document(text, title, msgspec.json.decode(tags), user=user)
    return Feedback(document, msgspec.json.decode(wrong), bool(was_new), id_, received)
