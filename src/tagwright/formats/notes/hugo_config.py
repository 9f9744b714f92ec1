"""A Hugo site's settings, which may be split over files by environment, root key and language."""

from collections.abc import Callable, Iterable
from pathlib import Path

from tagwright.formats.notes.inheritance import Table, lower_keys

ENDINGS = (".toml", ".yaml", ".yml", ".json")
STEMS = ("hugo", "config")  # of a file that is not about one root key
FOLDERS = ("config/_default", "config/production")  # what `hugo` builds with; the later one wins


def joined(files: Iterable[Path], read: Callable[[Path], Table]) -> Table:
    """The files' settings as one table, in which a later file wins."""
    config: Table = {}
    for path in dict.fromkeys(files):
        if path.suffix in ENDINGS:
            config = _merged(config, _placed(path.stem, read(path)))
    return config


def _placed(stem: str, table: Table) -> Table:
    """`cascade.toml` holds one root key, and `languages.de.toml` or `hugo.de.toml` one language."""
    key, _, language = stem.partition(".")
    if language:
        return {"languages": {language: {key: table} if key in ("params", "menus") else table}}
    # A file may repeat its key, and it has to for a list.
    return table if key in STEMS or list(table) == [key] else {key: table}


def _merged(earlier: Table, later: Table) -> Table:
    found = lower_keys(earlier)
    for key, value in lower_keys(later).items():
        are_tables = isinstance(value, dict) and isinstance(found.get(key), dict)
        found[key] = _merged(found[key], value) if are_tables else value
    return found
