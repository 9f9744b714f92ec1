"""Which labels people chose, and which tagwright may have added.

GitHub records the account behind each label. That settles it for a workflow or an app, which act as
bots. Under a person's token, the journal on this machine settles it. For want of the journal, three
more signs count against a label, since leaving out a person's label costs far less than learning
from one's own.
"""

from collections import defaultdict
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from itertools import chain, pairwise
from pathlib import Path

import msgspec

from tagwright.errors import InputError
from tagwright.files import replacing
from tagwright.github.resources import Account, Issue
from tagwright.github.snapshot import LabelChange, Snapshot
from tagwright.text.tag_names import fold

FEWEST_EXAMPLES = 20  # tagwright labels nothing before people have labelled so many issues
_GAP = timedelta(seconds=5)  # between two writes of one run, at most
_PROMPT = timedelta(minutes=2)  # from an issue's opening to the end of a run that it set off


class Journal:
    """The labels that this machine has asked GitHub to add, by issue."""

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            content = path.read_bytes() if path.exists() else b"{}"
            self.labels = msgspec.json.decode(content, type=dict[int, list[str]])
        except ValueError:
            raise InputError(
                f"{path}, the list of labels that tagwright added, is damaged. Restore it, or "
                "delete it to go by GitHub's history alone."
            ) from None

    def add(self, number: int, labels: list[str]) -> None:
        self.labels[number] = sorted({*self.labels.get(number, []), *map(fold, labels)})
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(self.path) as file:
            file.write(msgspec.json.encode(self.labels))


class Provenance:
    def __init__(
        self,
        snapshot: Snapshot,
        journal: Journal,
        account: Account | None,
        is_topic: Callable[[str], bool],
    ) -> None:
        self.snapshot, self.journal = snapshot, journal
        first = {
            number: _first_labelling(snapshot.changes.get(number, []), is_topic)
            for number in snapshot.issues
        }
        # Where no event is known, the labels count as having come with the issue.
        times = sorted(
            first[number][0].time if first[number] else issue.created_at
            for number, issue in snapshot.issues.items()
            if first[number] or any(is_topic(label.name) for label in issue.named_labels)
        )
        earliest = max(times[:FEWEST_EXAMPLES], default=datetime.max.replace(tzinfo=UTC))
        later = {n: new for n, new in first.items() if new and new[0].time > earliest}
        self.of_runs = _batched(later)
        # Promptness says nothing where people were as prompt before there was a model.
        prompt = {n for n, new in first.items() if new and _is_prompt(new[0], snapshot.issues[n])}
        if prompt <= later.keys():
            self.of_runs.update(*(later[number] for number in prompt))
        # The token's account, unless it has done what tagwright cannot: removed a label, or added
        # one before there was anything to learn from.
        self.machine_login = account.login if account else None
        for change in chain.from_iterable(snapshot.changes.values()):
            is_own = change.actor and change.actor.login == self.machine_login
            if is_own and (not change.added or change.time <= earliest):
                self.machine_login = None

    def chosen_by_people(self, number: int, labels: list[str]) -> list[str] | None:
        """Those of an issue's labels, or None if its history must be looked up first."""
        changes = self.snapshot.changes.get(number, [])
        latest = {fold(change.label): change for change in changes}
        recorded = set(self.journal.labels.get(number, [])) - {
            fold(change.label) for change in changes if not change.added
        }  # whoever put one back was a person, since tagwright never does
        is_touched = bool(recorded) or any(map(self._is_automatic, latest.values()))
        chosen = []
        for label in labels:
            if (change := latest.get(fold(label))) and change.added:
                is_chosen = fold(label) not in recorded and not self._is_automatic(change)
            elif self.snapshot.has_history(self.snapshot.issues[number]):
                is_chosen = not is_touched  # it may be one of those under a new name
            else:
                return None
            if is_chosen:
                chosen.append(label)
        return chosen

    def _is_automatic(self, change: LabelChange) -> bool:
        actor = change.actor
        is_machine = actor is not None and (actor.is_bot or actor.login == self.machine_login)
        return change.added and (is_machine or change in self.of_runs)


def _first_labelling(
    changes: list[LabelChange], is_topic: Callable[[str], bool]
) -> list[LabelChange]:
    """The topic labels that an issue got first, from one account at one go."""
    added = [change for change in changes if change.added and is_topic(change.label)]
    return [
        one for one in added if one.actor == added[0].actor and one.time - added[0].time <= _GAP
    ]


def _is_prompt(change: LabelChange, issue: Issue) -> bool:
    """Just after the issue was opened, but not with it, as its author's or a template's are."""
    return _GAP < change.time - issue.created_at <= _PROMPT


def _batched(labellings: dict[int, list[LabelChange]]) -> set[LabelChange]:
    """Labels added as tagwright adds them: newest issue first, and faster than one can read."""
    by_actor = defaultdict(list)
    for number, (first, *_) in labellings.items():
        by_actor[first.actor].append((first.time, first.id, number))
    batched: set[LabelChange] = set()
    for writes in by_actor.values():
        for (before, _, newer), (after, _, older) in pairwise(sorted(writes)):
            if older < newer and after - before <= _GAP:
                batched.update(labellings[newer], labellings[older])
    return batched
