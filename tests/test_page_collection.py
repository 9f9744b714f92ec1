"""`serve --data` and the HTML reports, in headless Chromium."""

import httpx2
import pytest
from browsing import PHONE, SCRIPT, check_accessible, chromium, opened
from corpora import TOPICS, posts, write_jsonl
from playwright.sync_api import expect
from services import BREAD, running, write_notes

import tagwright
from tagwright import Document

NAME = "<script>alert(3)<img src=x onerror=alert(4)>"
SIZES = """all => all.map(text =>
    parseFloat(getComputedStyle(text).fontSize) * text.ownerSVGElement.getScreenCTM().a)"""
browser = pytest.fixture(chromium, scope="module")


@pytest.fixture(scope="module")
def notes(tmp_path_factory):
    tagged = posts(150, topics=TOPICS | {SCRIPT: "browser markup escape inject"})
    loose = [Document(BREAD, tag, [tag], id=tag) for tag in ("breads", "chess, camera")]
    untagged = [
        Document("browser markup, chess pawn rook bishop opening endgame gambit", SCRIPT, id=NAME)
    ]
    untagged += [
        Document("a grain of it", "one", id="one"),
        Document(TOPICS["bread"], "two", id="two"),
    ]
    return write_notes(tmp_path_factory.mktemp("page") / NAME, [*tagged, *loose, *untagged])


@pytest.fixture(scope="module")
def address(notes):
    with running("--data", notes, "--token", "t") as (_, address):
        yield address


@pytest.fixture
def page(browser, address):
    with opened(browser, address) as page:
        expect(page.locator("#activity")).to_contain_text("155 documents")
        yield page


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def test_no_document_is_shown_without_the_token(address):
    with httpx2.Client(base_url=f"{address}api/", trust_env=False) as client:
        assert client.post("collection/open", json={"row": 0}).status_code == 401
        assert client.post("collection/open", json={"row": 0}, auth=("", "t")).json()["text"]
        assert client.post("collection/open", json={"row": 155}, auth=("", "t")).status_code == 404


def test_tagging_by_keyboard_then_saving_and_undoing(page, notes):
    before = {path: path.read_bytes() for path in notes.rglob("*")}
    page.get_by_label("Show", exact=True).select_option("untagged")
    expect(page.locator("#listed")).to_have_text("1–3 of 3")
    expect(page.locator("#document-id")).to_have_text(f"{NAME}.md")
    expect(page.locator("#document-title")).to_have_text(SCRIPT)
    page.locator("#document-title").click()
    press(page, *"/gambi", "Enter")
    expect(page.locator("#listed")).to_have_text("1–1 of 1")
    page.get_by_label("Search documents").fill("")
    expect(page.locator("#listed")).to_have_text("1–3 of 3")
    page.keyboard.press("Enter")
    press(page, *"ruaaj")
    expect(page.locator("#document-title")).to_have_text("one")
    press(page, "t", *"rye", "Enter", "Escape")
    expect(page.locator("#document-tags .right bdi")).to_have_text(["rye"])
    press(page, "j")
    page.get_by_role("button", name="Accept suggestions").click()
    expect(page.locator("#listed")).to_have_text("No document matches.")
    page.get_by_label("Show", exact=True).select_option("changed")
    expect(page.locator("#document-list .unconfirmed")).to_have_text(["bread"])
    check_accessible(page)
    page.get_by_role("button", name="Save 3 changes").click()
    expect(page.locator("#differences")).to_contain_text(f"{NAME}.md")
    check_accessible(page)
    assert {path: path.read_bytes() for path in notes.rglob("*")} == before
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.locator("#save-summary")).to_contain_text("Saved 3 documents")
    press(page, "u")  # the button that had the focus is gone, but the dialog is still open
    found = {one.id: set(one.tags) for one in tagwright.read(notes)}
    assert [found[f"{name}.md"] for name in (NAME, "one", "two")] == [
        {SCRIPT, "chess"},
        {"rye"},
        set(),
    ]
    page.get_by_role("button", name="Undo the last save").click()
    expect(page.locator("#save-summary")).to_contain_text("Restored")
    expect(page.locator("#review")).to_have_text("Save 3 changes…")
    assert {path: path.read_bytes() for path in notes.glob("*.md")} == before


def test_tidying_and_exploring(page):
    page.get_by_role("link", name="Tidy").click()
    page.get_by_role("button", name="Merges").click()
    expect(page.locator("#pair")).to_contain_text("splits into")
    press(page, "s")
    expect(page.locator("#pair")).to_have_text("breads becomes bread")
    press(page, "t")
    expect(page.locator("#decided")).to_have_text("Accepted: bread becomes breads")
    press(page, *"ua")
    expect(page.locator("#pair")).to_contain_text("splits into")
    press(page, "l")
    expect(page.locator("#other")).to_be_focused()
    press(page, *"hobby", "Enter")
    page.get_by_label("Remove camera").click()
    check_accessible(page)
    page.get_by_role("button", name="Split into these").click()
    expect(page.locator("#history li").first).to_contain_text("splits into chess and hobby")
    page.get_by_role("link", name="Explore").click()
    page.get_by_label("Search tags and synonyms").fill("breads")
    expect(page.locator("#tree .name")).to_have_count(1)
    page.locator("#tree .name").click()
    expect(page.locator("#details .words")).to_have_text("breads")
    check_accessible(page)
    page.locator("#details .examples").get_by_role("button", name="breads").click()
    expect(page.locator("#document-id")).to_have_text("breads.md")
    expect(page.locator("#document-tags .right bdi")).to_have_text(["bread"])


def test_restored_changes_are_discarded_but_never_by_a_slip(browser, tmp_path):
    notes = write_notes(
        tmp_path / "notes", [*posts(40), Document(BREAD, "Odd", ["breads"], id="0")]
    )
    files, state = {path: path.read_bytes() for path in notes.iterdir()}, tmp_path / "state"

    def add(address, tag):
        change = {"row": 0, "tag": tag}
        httpx2.post(f"{address}api/collection/set-tag", json=change, trust_env=False)

    with running("--data", notes, state=state) as (_, address):
        add(address, "rye")
    with running("--data", notes, state=state) as (_, address), opened(browser, address) as page:
        tags, question = page.locator("#document-tags .right bdi"), page.locator("#discarding")
        expect(tags).to_have_text(["breads", "rye"])
        page.get_by_role("link", name="Tidy").click()
        expect(page.locator("#pair")).to_have_text("breads becomes bread")
        press(page, "a")
        page.get_by_role("button", name="Save 2 changes").click()
        page.get_by_role("button", name="Discard…").dblclick()
        expect(question).to_contain_text("Discard 2 unsaved changes?")
        check_accessible(page)
        press(page, "Enter", "Enter")
        expect(question).to_be_hidden()
        page.get_by_role("button", name="Discard…").click()
        press(page, "Escape")
        page.get_by_role("button", name="Save 2 changes").click()
        expect(question).to_be_hidden()

        page.get_by_role("button", name="Discard…").click()
        add(address, "unseen")  # as in another tab
        page.get_by_role("button", name="Discard for good").click()
        expect(page.get_by_role("alert")).to_contain_text("There have been more changes")
        expect(page.locator("#differences")).to_contain_text("unseen")

        page.get_by_role("button", name="Discard…").click()
        page.get_by_role("button", name="Discard for good").click()
        expect(page.locator("#save-summary")).to_contain_text("Discarded")
        page.get_by_role("button", name="Close").click()
        expect(page.locator("#review")).to_have_text("Save…")
        expect(page.locator("#pair")).to_have_text("breads becomes bread")
        expect(page.locator("#undo")).to_be_hidden()
        page.get_by_role("link", name="Documents").click()
        expect(tags).to_have_text(["breads"])
    assert {path: path.read_bytes() for path in notes.iterdir()} == files
    assert not list(state.rglob("*.json"))


def test_a_folder_without_tags_is_offered_some(browser, tmp_path):
    bare = [Document(TOPICS[post.tags[0]], post.title, id=post.id) for post in posts(120)]
    notes = write_notes(tmp_path / "notes", bare)
    with running("--data", notes) as (_, address), opened(browser, address) as page:
        page.get_by_role("button", name="Discover tags").click()
        expect(page.locator("#question")).to_have_text("Is this a good tag?")
        tag = page.locator("#pair").inner_text()
        page.get_by_role("button", name="Accept").click()
        expect(page.locator("#decided")).to_have_text(f"Accepted: {tag}")
        page.get_by_role("link", name="Documents").click()
        page.get_by_label("Search documents").fill(tag)
        expect(page.locator("#document-tags bdi")).to_have_text([tag])


def test_nothing_in_a_report_is_cut_off_on_a_phone(browser, run, tmp_path):
    topics = TOPICS | {"a-very-long-tag-" * 4: "browser markup escape inject"}
    data = write_jsonl(tmp_path / f"{'posts_' * 12}.jsonl", posts(120, topics=topics))
    run("compare", data, "--models", "fast,popular", "--report", tmp_path / "a.html")
    run("train", data, "-o", model := tmp_path / "model")
    few = write_jsonl(tmp_path / "few.jsonl", posts(4, topics=topics))
    run("suggest", model, "--input", few, "--report", tmp_path / "b.html")
    page = browser.new_page(viewport=PHONE)
    for name in "a.html", "b.html":
        page.goto((tmp_path / name).as_uri())
        check_accessible(page)
        sizes = page.locator("svg text:visible").evaluate_all(SIZES)
        assert min(sizes, default=12) >= 9
        cut = "all => all.filter(one => one.scrollWidth > one.parentElement.clientWidth).length"
        assert page.locator("table").evaluate_all(cut) == 0
    page.close()
