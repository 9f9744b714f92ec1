"""Taking folders for tags, where people file their documents instead of tagging them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from itertools import chain

from tagwright.formats.documents.options import ReadOptions
from tagwright.formats.documents.tag_cells import Tags

_STRAY_TAGS = 0.1  # the share of documents that may have tags, such as a pasted #include
# Folders that give a document's place in a site, a workflow or an experiment.
_NOT_TOPICS = frozenset(
    "archive archived archives articles assets attachments blog content daily docs documents "
    "drafts files inbox journal journals misc monthly notes other pages posts src templates test "
    "train training uncategorized unsorted untitled val valid validate validation "
    "weekly".split()
)
_CALENDAR = frozenset(
    "january february march april may june july august september october november december "
    "jan feb mar apr jun jul aug sep sept oct nov dec q h w wk week fy year month day "
    "januar februar märz mai juni juli oktober dezember kw "
    "janvier février mars avril juin juillet août septembre octobre novembre décembre "
    "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre "
    "tammikuu helmikuu maaliskuu huhtikuu toukokuu kesäkuu heinäkuu elokuu syyskuu lokakuu "
    "marraskuu joulukuu 年 月 日 년 월".split()
)
_NOTION_ID = re.compile(r" [0-9a-f]{32}$")


def wanted_folder_tags(options: ReadOptions) -> bool | None:
    """None leaves it to the data."""
    return options.get("folder_tags", False if "tags_column" in options else None)


def folder_tags(paths: Sequence[Sequence[str]], tagged: int, forced: bool) -> list[Tags] | None:
    """The topic folders of each document, or None if these are not filed by topic.

    `paths` names each one's folders, and `tagged` of the documents have tags of their own.
    """
    folders = [tuple(dict.fromkeys(filter(_is_topic, names))) for names in paths]
    sizes = Counter(chain.from_iterable(folders))
    # A folder around them all, as most archives have, tells none from another.
    tags = [tuple(name for name in own if sizes[name] < len(paths)) for own in folders]
    if forced:
        return tags
    shared = [[name for name in own if sizes[name] > 1] for own in tags]
    is_filed = sum(map(bool, shared)) > len(paths) / 2 and len(set(chain(*shared))) > 1
    return tags if is_filed and tagged <= _STRAY_TAGS * len(paths) else None


def folders_of(path: str) -> list[str]:
    """Those in a file's path, which has `/` between its parts."""
    *folders, file = unicodedata.normalize("NFC", path).split("/")  # macOS decomposes names
    if folders and file.rsplit(".", 1)[0] in ("index", folders[-1]):
        folders.pop()  # a page in a folder of its own, with its pictures
    return [_NOTION_ID.sub("", folder).strip() for folder in folders]


def _is_topic(folder: str) -> bool:
    words = set(re.findall(r"[^\W\d_]+", folder.casefold()))
    return not words <= _NOT_TOPICS | _CALENDAR
