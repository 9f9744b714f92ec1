"""Removing tags and users from a model, and from the feedback that would teach them again."""

from collections.abc import Sequence

from tagwright.errors import InputError
from tagwright.feedback.store import Store
from tagwright.files import PathLike
from tagwright.taggers.base import Tagger
from tagwright.taggers.filters import with_nested


def forget(
    tagger: Tagger, path: PathLike, tags: Sequence[str] = (), users: Sequence[str] = ()
) -> int:
    """Forget them in `tagger` and in the store of the model at `path`, and count the items changed.

    Save the tagger there afterwards, even if only the store had them. A running service may have
    learned one, and drops it only when the file changes.
    """
    if not (tags or users):
        return 0
    store, own = Store(path), tagger.record.tags
    stored = store.tags() if tags else []
    known = own.including([stored])
    # One that neither has is passed on too, for the model to refuse.
    tagger.forget(
        tags=[tag for tag in tags if with_nested(own, [tag]) or not with_nested(known, [tag])]
    )
    for user in dict.fromkeys(users):
        try:
            tagger.forget(users=[user])
        except InputError:
            if not store.has_user(user):
                raise
    gone = set(with_nested(known, tags))
    # A typed tag may stand for several, of which the others stay.
    left = {
        typed: [known.names[number] for number in numbers if number not in gone]
        for typed in stored
        if not gone.isdisjoint(numbers := known.find([typed]))
    }
    return store.erase(users, left)
