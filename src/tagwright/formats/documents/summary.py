"""Saying what was understood of the data."""

from collections import Counter

from tagwright.formats.documents.columns import listed
from tagwright.formats.documents.rows import FileAccount

_MARKUP = {"html": "HTML", "markdown": "Markdown"}


def one_line(count: int, readings: list[FileAccount], unit: str = "document") -> str:
    files = [reading for reading in readings if reading.format]
    line = f"Read {count:,} {unit}{'s' * (count != 1)}"
    if files:
        where = (
            " and ".join(file.name for file in files) if len(files) < 3 else f"{len(files):,} files"
        )
        described = [one for one in files if one.columns or one.ids_are_paths] or files
        accounts = list(dict.fromkeys(map(_account, described)))
        line += f" from {where} ({' / '.join(accounts[:3])}{' / ...' * (len(accounts) > 3)})"
    return f"{line}.{skipped_note(readings)}"


def skipped_note(readings: list[FileAccount]) -> str:
    left = ", ".join(f"{reason}: {count:,}" for reason, count in skipped(readings).items())
    return left and f" Skipped {left}."


def skipped(readings: list[FileAccount]) -> Counter[str]:
    return sum((reading.skipped for reading in readings), Counter())


def _account(reading: FileAccount) -> str:
    parts = [f"{role}: {what}" for role, what in roles(reading).items()]
    return "; ".join([format_name(reading), *parts])


def format_name(reading: FileAccount) -> str:
    name, dialect = reading.format, reading.dialect
    if dialect and dialect.delimiter not in ",\t":
        name += f" with {dialect.delimiter!r}"
    if dialect and dialect.header is None:
        name += " without a header"
    if reading.encoding and not reading.encoding.lower().startswith("utf"):
        name += f", in {reading.encoding}"
    return name + ", a tagging log" * reading.is_log + ", a list from `next`" * reading.is_worksheet


def roles(reading: FileAccount) -> dict[str, str]:
    """Where each part of a document came from."""
    found = {role: listed(names) for role, names in reading.columns.items()}
    if "text" in found and reading.markup in _MARKUP:
        found["text"] += f", in {_MARKUP[reading.markup]}"
    if reading.joined_to:
        found["tags"] = f"from {reading.joined_to}"
    elif reading.folders_are_tags:
        found["tags"] = "the folders that the documents lie in"
    elif "tags" in found:
        found["tags"] += f", {reading.tag_style}"
    elif reading.keywords_are_tags:
        found["tags"] = "the keywords in their properties"
    elif reading.hashtags:
        found["tags"] = "hashtags in the text"
    elif found:
        found["tags"] = "none found" + ", name them with --tags-column" * bool(unused(reading))
    return found


def unused(reading: FileAccount) -> list[str]:
    used = {name for names in reading.columns.values() for name in names}
    return [name for name in reading.names if name not in used]
