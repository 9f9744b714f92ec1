"""Tags that mean something only to whoever wrote them."""

import re
from collections import Counter
from collections.abc import Iterator

from tagwright.cleaning.forms import Forms
from tagwright.corpus import Corpus
from tagwright.formats.decisions import Merge

_AGREEING_USERS = 3
_LEAST_USES = 3
_CHANCE = 0.05
_NOTE_TO_SELF = re.compile(
    r"""(need |want )?to[ ]?(read|do|print|buy|watch|see|check|try|listen)([ ](out|to|later))?
    | unread | (read|watch)[ ]?(it[ ])?later | seen[ ]live | no[ ]tags? | un(tagged|sorted|filed)
    | (box|shelf|folder|binder|drawer|pile)[ ]\d+ | (file|bibtex)[ ]import([ ]\d+)*
    | my[ ](own|fav\w*|stuff|papers?|publications?|thesis|collection)([ ].+)? | (.+[ ])?i[ ]own""",
    re.VERBOSE,
)


def find_noise(
    corpus: Corpus, forms: Forms, concepts: dict[int, list[int]], min_users: int | None
) -> Iterator[Merge]:
    """A row for each concept that too few users agree on, or that reads as a note to oneself."""
    posts = Counter(user for user, tags in zip(corpus.users, corpus.tags, strict=True) if tags)
    n_posts = posts.total() - posts.pop(None, 0)
    for leader, members in concepts.items():
        tag = forms.spellings[leader][0]
        if _NOTE_TO_SELF.fullmatch(" ".join(forms.words[leader])):
            yield Merge(tag, "", status="noise", score=0.9, reason="a note to oneself")
            continue
        users = {user for form in members for user in forms.users[form]}
        if not 0 < len(users) < (min_users or _AGREEING_USERS):
            continue
        uses = sum(len(forms.users[form]) for form in members)
        # A rare tag has few users anyway, and so has any tag where few people do the tagging.
        repeats = uses - len(users)
        chance = (sum(map(posts.__getitem__, users)) / n_posts) ** repeats
        if min_users or (uses >= _LEAST_USES * len(users) and chance < _CHANCE):
            people = "1 user" if len(users) == 1 else f"{len(users)} users"
            reason = f"only {people}, on {uses:,} {'item' if uses == 1 else 'items'}"
            score = repeats / (repeats + _LEAST_USES * len(users))
            yield Merge(tag, "", status="noise", score=score, reason=reason)
