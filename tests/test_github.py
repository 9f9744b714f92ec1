"""What `github` labels, and what it promises never to do, against a stand-in server."""

import pytest
from corpora import TOPICS, posts
from github_server import ANN, NAME, ROBOT, WORKFLOW, RefusalError, move_to, standing_in

from tagwright import InputError, TagwrightError
from tagwright.github.labelling import label_issues
from tagwright.github.workflow_labels import is_workflow_label

TAUGHT = 150


@pytest.fixture
def github(monkeypatch, tmp_path):
    with standing_in(monkeypatch, tmp_path, posts(TAUGHT)) as github:
        yield github
        assert all(w.method == "POST" and w.path.endswith("/labels") for w in github.writes)


def ask(github, topic="bread", **more):
    return github.open(f"About {topic}", TOPICS[topic], **more)


def found(**options):
    issues = label_issues(NAME, **options).issues
    return {issue.number: [label.tag for label in issue.labels] for issue in issues}


def learned(**options):
    return label_issues(NAME, **options).tagger.record.documents


def test_it_shows_first_and_writes_only_when_asked(github, run):
    bread, chess, vague = ask(github), ask(github, "chess"), github.open("zzqx vvkj")
    shown = run("github", NAME)
    lines = [line.split()[:2] for line in shown.stdout.splitlines()]
    assert lines == [[f"#{chess}", "chess"], [f"#{bread}", "bread"]]
    assert "Would label 2 of 3 open issues" in shown.stderr
    assert not github.writes
    assert run("github", NAME, "--write").stdout == shown.stdout
    assert [github.labels_of(n) for n in (bread, chess, vague)] == [["bread"], ["chess"], []]
    run("github", NAME, "--write")
    assert len(github.writes) == 2


def test_pull_requests_and_closed_or_labelled_issues_are_left_alone(github):
    link = {"pull_request": {"url": "https://example.org"}}
    request = ask(github, **link)
    ask(github, labels=["dependencies"], **link)
    ask(github, state="closed")
    ask(github, labels=["chess"])
    result = label_issues(NAME, write=True)
    assert (result.considered, github.writes) == (0, [])
    assert set(result.tagger.tags) == set(TOPICS)
    with pytest.raises(InputError, match="is a pull request"):
        label_issues(NAME, issues=[request])


def test_workflow_and_ignored_labels_are_neither_learned_nor_a_hindrance(github, run):
    for number in range(1, TAUGHT):
        github.add(number, ["Resolution: Stale", "wontfix", "size/s"])
    new = ask(github, labels=["needs triage", "size/s"])
    said = run("github", NAME, "--write", "--ignore-tag", "size/*").stderr
    assert github.labels_of(new) == ["needs triage", "size/s", "bread"]
    assert "size/s, Resolution: Stale, wontfix, needs triage." in said


def test_workflow_labels_are_known_in_their_usual_spellings():
    workflow = "Duplicate,*duplicate,R-duplicate,won't fix,WontFix,stale :zzz:,🚫 invalid,P1"
    workflow += ",lifecycle/rotten,Status: Unconfirmed,info-needed,good first issue,type: duplicate"
    topics = "bug,question,status-bar,state management,duplicate-detection,invalid input,c++,p2p"
    topics += ",area: cache,priority queue,Type: Bug,feature-request,std::stale_ptr"
    assert list(filter(is_workflow_label, f"{workflow},{topics}".split(","))) == workflow.split(",")


@pytest.mark.parametrize(
    "lacks", [(), ["/issues/events"], [r"\d/events"], ["events"], [r"\d/(events|timeline)"]]
)
def test_a_label_that_was_taken_off_stays_off_on_any_machine(github, lacks, monkeypatch, tmp_path):
    github.lacks = lacks
    ours, theirs = ask(github), ask(github, "chess", labels=["chess"])
    assert found(write=True) == {ours: ["bread"]}
    github.remove(ours, "bread")
    github.remove(theirs, "chess")
    assert found(write=True, issues=[ours, theirs]) == found(write=True) == {}
    move_to(monkeypatch, tmp_path / "fresh")
    assert found() == found(write=True) == {}


def test_a_removal_counts_though_it_is_too_old_for_the_repositorys_events(github):
    old = ask(github, labels=["bread"])
    github.remove(old, "bread")
    new = [ask(github) for _ in range(5)]
    github.event_limit = 3
    assert sorted(found()) == sorted(found(write=True)) == new


def test_without_any_history_only_untouched_issues_are_labelled(github):
    github.lacks = ["events", "timeline"]
    github.remove(ask(github, labels=["bread"]), "bread")
    with_no_past = ask(github)
    assert label_issues(NAME).tagger is None  # nobody knows who gave the labels
    github.lacks = []
    label_issues(NAME)
    github.lacks = ["events", "timeline"]
    github.remove(touched := ask(github, labels=["bread"]), "bread")
    assert found(issues=[touched, with_no_past]) == {with_no_past: ["bread"]}


def test_a_renamed_label_goes_by_its_new_name_and_a_deleted_one_is_not_revived(github):
    rejected = ask(github, labels=["bread"])
    github.remove(rejected, "bread")
    ask(github, labels=["bread"], by="github-actions[bot]")
    assert learned() == TAUGHT
    bread, chess = ask(github), ask(github, "chess")
    github.rename("bread", "area: baking, general")
    assert learned() == TAUGHT
    github.delete_label("chess")
    assert found(write=True, issues=[chess]) == {}
    assert found(write=True).items() >= {bread: ["area: baking, general"]}.items()
    assert github.labels_of(rejected) == []
    assert "chess" not in github.labels


def test_what_happens_during_a_run_is_respected(github):
    kept, labelled, corrected, closed, deleted, first = (ask(github) for _ in range(6))

    def meanwhile(request):
        if request.method == "POST" and len(github.writes) == 1:
            github.add(labelled, ["chess"])
            github.add(corrected, ["bread"])
            github.remove(corrected, "bread")
            github.issues[closed]["state"] = "closed"
            github.record(closed, "closed", "ann")
            github.gone.add(deleted)

    github.intercept = meanwhile
    assert list(found(write=True)) == [first, kept]
    assert found() == {}


@pytest.mark.parametrize(
    ("writer", "reader", "count", "is_same_machine"),
    [
        (WORKFLOW, WORKFLOW, 1, False),  # a bot
        (ANN, ANN, 1, True),  # the journal
        (ROBOT, ROBOT, 1, False),  # an account that never labels by hand
        (ANN, WORKFLOW, 3, False),  # a run, by its pace and order
    ],
    ids=["bot", "journal", "machine account", "pace"],
)
def test_it_never_learns_its_own_labels(
    github, writer, reader, count, is_same_machine, monkeypatch, tmp_path
):
    for _ in range(count):
        ask(github)
    assert len(found(write=True, token=writer)) == count
    ask(github, labels=["bread"], by="ann")
    if not is_same_machine:
        move_to(monkeypatch, tmp_path / "fresh")
    assert learned(token=reader, cache=tmp_path / "cold") == TAUGHT + 1


@pytest.mark.parametrize("people_are_prompt", [False, True])
def test_a_lone_label_just_after_the_opening_is_a_runs(monkeypatch, tmp_path, people_are_prompt):
    with standing_in(monkeypatch, tmp_path, []) as github:
        for post in posts(TAUGHT):
            number = github.open(post.title, post.text)
            github.add(number, post.tags, after=60 if people_are_prompt else 600)
        new = ask(github)
        github.tick(40)
        assert found(write=True, issues=[new], token=ANN) == {new: ["bread"]}
        move_to(monkeypatch, tmp_path / "fresh")
        assert learned(token=ANN) == TAUGHT + people_are_prompt


def test_it_says_why_a_labelled_issue_gets_no_more(github, run):
    labelled = ask(github, labels=["chess"])
    said = run("github", NAME, "--issue", labelled, "--precision", 0.95).stderr
    assert "95% of any further labels" in said


def test_it_learns_a_correction_made_under_its_own_account(github):
    replaced, restored = ask(github), ask(github)
    found(write=True, token=ANN)
    for number, label in (replaced, "pastry"), (restored, "bread"):
        github.remove(number, "bread")
        github.add(number, [label])
    tagger = label_issues(NAME, token=ANN).tagger
    assert (tagger.record.documents, "pastry" in tagger.tags) == (TAUGHT + 2, True)


def test_older_labels_are_looked_up_once(github):
    github.add(3, ["automatic"], by="triage[bot]")
    ask(github, labels=["bread"])
    github.event_limit = 2
    assert set(label_issues(NAME).tagger.tags) == set(TOPICS)
    github.requests.clear()
    assert learned() == TAUGHT + 1
    assert len(github.requests) == 4


def test_a_write_whose_answer_is_lost_is_still_its_own(github, monkeypatch):
    new = ask(github)

    def cut(request):
        if request.method == "POST":
            github.add(new, ["bread"], by="ann")
            raise RefusalError(502, "Server Error")

    github.intercept = cut
    monkeypatch.setattr("time.sleep", lambda _: None)
    with pytest.raises(TagwrightError, match="502"):
        found(write=True, token=ANN)
    assert learned(token=ANN) == TAUGHT


def test_a_named_issue_uses_the_saved_model_until_it_is_a_week_old(github):
    label_issues(NAME)
    ask(github, labels=["bread"])
    new = github.open("Bread and chess", f"{TOPICS['bread']} {TOPICS['chess']}", ["chess"])
    github.requests.clear()
    assert found(issues=[new], write=True, precision=0.5) == {new: ["bread"]}
    assert not any(request.path.endswith("/issues") for request in github.requests)
    assert learned(issues=[new]) == TAUGHT
    github.tick(8 * 24 * 3600)
    assert learned(issues=[ask(github)]) == TAUGHT + 2


def test_the_model_is_kept_until_there_is_more_to_learn(github, tmp_path):
    def model():
        label_issues(NAME, write=True)
        (path,) = tmp_path.rglob("*.tagwright")
        return path, path.stat().st_mtime_ns

    first = model()
    ask(github)
    assert model() == model() == first
    first[0].write_bytes(b"damaged")
    next(tmp_path.rglob("issues.json")).write_bytes(b"\xffdamaged")
    assert model()[0] == first[0]
    ask(github, labels=["bread"])
    assert model()[0] != first[0]


def test_it_writes_nothing_that_it_cannot_vouch_for(github, run, tmp_path):
    ask(github)
    assert (
        "choose a precision up to 0.9"
        in run("github", NAME, "--write", "--precision", 0.999).stderr
    )
    github.gone.update(range(10, TAUGHT))
    assert "too few" in run("github", NAME, "--write", "--cache", tmp_path).stderr
    assert not github.writes


def test_issue_text_is_no_command_to_a_runner_or_a_terminal(github, run):
    github.open("a\n::error::b\r##[error]c \x1b[2J", TOPICS["bread"])
    (line,) = run("github", NAME).stdout.splitlines()
    assert line.startswith("#151 ")
    assert line.endswith(r"a ::error::b ## [error]c \u001b[2J")


def test_words_after_a_hash_stay_in_the_text(github):
    new = github.open("", "It fails at #dough #yeast #loaf #crust")
    assert found(issues=[new]) == {new: ["bread"]}


def test_declared_groups_get_their_own_model(github, run):
    both = github.open("Bread and chess", f"{TOPICS['bread']} {TOPICS['chess']}")
    assert len(found()[both]) == 2
    shown = run("github", NAME, "--issue", both, "--one-of", "bread,chess").stdout
    assert "," not in shown  # which stands between two labels
