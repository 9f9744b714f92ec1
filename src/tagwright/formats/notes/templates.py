"""Telling a template or a redirect from a note, by what it holds."""

import re

_FENCED = re.compile(r"(?s)\A\W*?(---|\+\+\+)(.*?)[\r\n](?:\1|\.\.\.)")
# Only where the blank is a whole value: a post may be about `{{ braces }}`, or link by them.
_BLANK = re.compile(
    r"""(?im)^[ \t]*(?:title|date|created|tags?)[ \t]*[:=][\s\["'-]*"""
    r"""(?:\{\{.*\}\}|<%.*%>)[\]"' \t\r]*$"""
)
_REDIRECT = re.compile(r"""(?im)^(?:redirect_to[ \t]*[:=]|layout[ \t]*[:=][ \t"']*redirect\b)""")
_CODE = re.compile(r"(?s)(```|~~~).*?(?:\1|\Z)|`[^`\n]*`")
_IN_TEXT = re.compile(
    r"<%[-_*+]*\s*(?:await )?tp\."  # Obsidian's Templater
    r"|(?m:^(?:#+ )?\{\{(?:title|date)(?::[^{}\n]*)?\}\}\s*$)"  # Obsidian's own
    r"|\A(?:- )?(?:[ \t]*[\w-]+:: .*\n)*[ \t]*template:: "  # Logseq
)


def is_placeholder(source: str) -> bool:
    """Asked before parsing, since a template's front matter is seldom valid."""
    if (front := _FENCED.match(source)) and (_BLANK.search(front[2]) or _REDIRECT.search(front[2])):
        return True
    # Many posts have other braces, and the search takes a fifth of the time of reading one.
    has_sign = any(sign in source for sign in ("<%", "{{title", "{{date", "template::"))
    return has_sign and bool(_IN_TEXT.search(_CODE.sub("", source)))
