"""Learning from a repository's labelled issues, and labelling the others."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from urllib.parse import quote

import msgspec
import platformdirs

from tagwright.editing.advice import DEFAULT_PRECISION
from tagwright.errors import InputError
from tagwright.files import PathLike, locked
from tagwright.github.client import Client
from tagwright.github.labels import Labels
from tagwright.github.provenance import FEWEST_EXAMPLES, Journal, Provenance
from tagwright.github.repository import Repository
from tagwright.github.resources import Issue, Label
from tagwright.github.snapshot import Snapshot
from tagwright.github.training import ModelCache, documents
from tagwright.progress import log, track
from tagwright.taggers.base import Tagger
from tagwright.taggers.groups import OneOf
from tagwright.taggers.suggestion import Suggestion
from tagwright.text.tag_names import fold

_MODEL_LIFE = timedelta(days=7)  # for named issues, counted to the newest of them
_LOOK_UPS = 500  # of old issues' events in one run: half of a workflow's requests for the hour
_LISTED = 8  # labels in a note


class LabelledIssue(msgspec.Struct, frozen=True):
    number: int
    title: str
    labels: list[Suggestion]  # those added, or to be added


@dataclass(frozen=True)
class Labelling:
    issues: list[LabelledIssue]  # newest first
    considered: int  # how many issues the model was asked about
    tagger: Tagger | None  # None if people have labelled too few issues


def label_issues(
    repository: str,
    *,
    precision: float = DEFAULT_PRECISION,
    write: bool = False,
    issues: Sequence[int] = (),
    ignore_tags: Sequence[str] = (),
    one_of: OneOf = (),
    cache: PathLike | None = None,
    token: str | None = None,
    api_url: str | None = None,
    on_issue: Callable[[LabelledIssue], None] | None = None,
) -> Labelling:
    """Find labels for the open issues that have none, or for the numbered `issues`.

    With `write`, add them. `on_issue` is called as each issue is done, so that an error on a later
    one does not hide what was written.
    """
    if not 0 < precision < 1:
        raise InputError(f"precision is a share between 0 and 1, such as 0.8, not {precision!r}.")
    if isinstance(ignore_tags, str) or isinstance(issues, str | int):
        raise InputError("ignore_tags and issues each take a list.")
    remote = Repository(repository, Client(api_url, token))
    if write and not remote.client.has_token:
        raise InputError("Writing labels needs a token. Set GH_TOKEN or GITHUB_TOKEN.")
    # The owner and the repository make one name, as Windows has no folder called `aux` or `con`.
    server = remote.client.url.partition("://")[2]
    place = Path(quote(server, safe=""), quote(remote.name.lower(), safe=""))
    folder = Path(cache or platformdirs.user_cache_path("tagwright") / "github") / place
    folder.mkdir(0o700, parents=True, exist_ok=True)  # the issues may be private
    stored = folder / "issues.json"
    with locked(stored):
        # Not in the cache, which is anybody's to clear.
        journal = Journal(
            platformdirs.user_state_path("tagwright") / "github" / place / "added.json"
        )
        snapshot = Snapshot.load(stored)
        try:
            run = _Run(remote, snapshot, journal, ModelCache(folder, ignore_tags, one_of))
            return run.label(sorted(set(map(int, issues))), precision, write, on_issue)
        finally:
            snapshot.save(stored)


class _Run:
    def __init__(
        self, remote: Repository, snapshot: Snapshot, journal: Journal, models: ModelCache
    ) -> None:
        self.remote, self.snapshot, self.journal, self.models = remote, snapshot, journal, models
        self.labels = Labels(remote.labels(), models.ignore_tags)

    def label(
        self,
        numbers: list[int],
        precision: float,
        write: bool,
        on_issue: Callable[[LabelledIssue], None] | None,
    ) -> Labelling:
        issues = self._named(numbers)
        tagger = self._recent_model(issues) or self._updated_model()
        if not numbers:
            issues = [one for one in self.snapshot.issues.values() if self._is_unlabelled(one)]
        done = []
        is_labelled = {bool(self.labels.topics_on(issue)) for issue in issues}
        if tagger and sum(_can_reach(tagger, precision, given) for given in sorted(is_labelled)):
            for issue, suggestions in self._suggestions(tagger, issues, precision):
                is_live = write or bool(numbers)
                if (labels := self._allowed(issue, suggestions, is_live)) and (
                    not write or self._add(issue, labels)
                ):
                    done.append(LabelledIssue(issue.number, issue.title, labels))
                    if on_issue:
                        on_issue(done[-1])
        return Labelling(done, len(issues), tagger)

    def _named(self, numbers: list[int]) -> list[Issue]:
        issues = []
        for number in numbers:
            issue = self.remote.issue(number)
            if issue is None or issue.number != number:
                raise InputError(f"{self.remote.name} has no issue {number} that can be read.")
            if issue.pull_request is not None:
                raise InputError(f"Number {number} is a pull request. Only issues are labelled.")
            issues.append(issue)
        return issues

    def _is_unlabelled(self, issue: Issue) -> bool:
        return issue.state == "open" and not self.labels.topics_on(issue)

    def _recent_model(self, issues: list[Issue]) -> Tagger | None:
        fetched = self.snapshot.event_cursor.read_to or self.snapshot.issue_cursor.read_to
        if issues and fetched and max(one.updated_at for one in issues) - fetched < _MODEL_LIFE:
            return self.models.saved()
        return None

    def _updated_model(self) -> Tagger | None:
        self.remote.update(self.snapshot)
        issues = sorted(self.snapshot.issues.values(), key=lambda issue: issue.number)
        chosen = self._chosen_by_people(issues)
        examples = [issue for issue in issues if chosen.get(issue.number)]
        log.info(
            f"{self.remote.name} has {len(issues):,} issues. "
            f"{len(examples):,} have labels that people chose."
        )
        uses = Counter(name for issue in issues for name in self.labels.on(issue))
        if alone := [name for name, _ in uses.most_common() if not self.labels.is_topic(name)]:
            more = f" and {len(alone) - _LISTED} more" * (len(alone) > _LISTED)
            log.info(
                f"Left alone, as workflow or ignored labels: {', '.join(alone[:_LISTED])}{more}."
            )
        if len(examples) < FEWEST_EXAMPLES:
            log.warning("That is too few to learn from. Label more issues, and run this again.")
            self.models.clear()
            return None
        return self.models.trained_on(documents(examples, chosen))

    def _chosen_by_people(self, issues: list[Issue]) -> dict[int, list[str]]:
        topics = {one.number: names for one in issues if (names := self.labels.topics_on(one))}
        account = self.remote.account()

        def judged() -> dict[int, list[str] | None]:
            provenance = Provenance(self.snapshot, self.journal, account, self.labels.is_topic)
            return {n: provenance.chosen_by_people(n, names) for n, names in topics.items()}

        chosen = judged()
        if unknown := [number for number in reversed(chosen) if chosen[number] is None]:
            wanted = unknown[: _LOOK_UPS if self.snapshot.has_event_list else None]
            for number in track("Fetching older events", wanted, len(wanted)):
                self.remote.look_up_history(self.snapshot.issues[number], self.snapshot)
            chosen = judged()
        if waiting := sum(names is None for names in chosen.values()):
            log.info(f"Left out {waiting:,} issues until it is known who labelled them.")
        known = {number: names for number, names in chosen.items() if names is not None}
        if automatic := sum(len(topics[number]) - len(names) for number, names in known.items()):
            log.info(f"Left out {automatic:,} labels that a bot added, or that tagwright may have.")
        return known

    def _suggestions(
        self, tagger: Tagger, issues: list[Issue], precision: float
    ) -> Iterator[tuple[Issue, list[Suggestion]]]:
        # `provenance` knows a run by this order.
        by_number = {one.number: one for one in sorted(issues, key=lambda one: -one.number)}
        given = {number: self.labels.topics_on(one) for number, one in by_number.items()}
        corpus = documents(list(by_number.values()), given)
        found = tagger.suggest_many(corpus, precision=precision, build_on_tags=True)
        for number, suggestions in zip(corpus.ids, found, strict=True):
            if suggestions:
                yield by_number[int(number)], suggestions

    def _allowed(
        self, issue: Issue, suggestions: list[Suggestion], is_live: bool
    ) -> list[Suggestion]:
        """Those that the issue's history permits. `is_live` asks GitHub for it anew."""
        is_known = self.snapshot.has_history(issue)
        if is_live or not is_known:
            is_known = self.remote.look_up_history(issue, self.snapshot) or is_known
        if not is_known and issue.updated_at > issue.created_at:
            return []  # a label may have been taken off
        past = {change.label for change in self.snapshot.changes.get(issue.number, [])}
        if any(
            self.labels.is_topic(name) and not self.labels.current_name(Label(name))
            for name in past
        ):
            return []  # events keep a label's old name, so this may be any of today's
        # Whatever was ever on the issue is still there, or was taken off.
        barred = set(map(fold, past))
        return [
            msgspec.structs.replace(one, tag=name)
            for one in suggestions
            if (name := self.labels.current_name(Label(one.tag))) and fold(name) not in barred
        ]

    def _add(self, issue: Issue, labels: list[Suggestion]) -> bool:
        """Unless the issue was labelled, closed, moved or deleted since it was fetched."""
        now = self.remote.issue(issue.number) or issue
        if (now.id, now.number) != (issue.id, issue.number):
            self.snapshot.issues.pop(issue.number, None)
            return False
        if (now.state, self.labels.topics_on(now)) != (issue.state, self.labels.topics_on(issue)):
            return False
        names = [label.tag for label in labels]
        self.journal.add(issue.number, names)  # first, in case the answer never comes
        if not (exists := self.remote.add_labels(issue.number, names)):
            self.snapshot.issues.pop(issue.number, None)
        return exists


def _can_reach(tagger: Tagger, precision: float, given: bool) -> bool:
    """`given` is for issues that have labels already, where the rest are harder to tell."""
    scores = tagger.validation
    if scores and scores.operating_point(precision, given):
        return True
    points = (scores.thresholds_if_given if given else scores.thresholds) if scores else []
    best = f"choose a precision up to {points[-1].precision}, or " if points else ""
    which = "further labels for a labelled issue" if given else "labels"
    log.warning(
        f"Held-out issues do not show that {precision:.0%} of any {which} would be right. "
        f"To get some, {best}label more issues."
    )
    return False
