"""What a user can say about a file, where reading it unaided would go wrong."""

from collections.abc import Sequence
from typing import TypedDict


class ReadOptions(TypedDict, total=False):
    """The keyword arguments of `read`. A column named "" is taken to be absent."""

    title_column: str
    text_column: str | Sequence[str]  # several are joined
    tags_column: str | Sequence[str]
    user_column: str
    date_column: str
    id_column: str
    count_column: str
    tag_separator: str  # the characters between tags, or "space", "none" or "hashtags"
    date_format: str  # as for strptime
    markup: str  # "html", "markdown" or "none"
    encoding: str
    data_format: str
