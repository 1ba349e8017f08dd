"""The real page, in Chromium. $CHROMIUM names the browser, if it is not on the path."""

import os
import shutil
from contextlib import ExitStack

import pytest

from demo_trainer.data.schemes import Span
from demo_trainer.labeling.entities import EntityModel
from demo_trainer.labeling.pool import Item
from tests.labeling.conftest import TEXTS, stored

playwright = pytest.importorskip("playwright.sync_api", reason="the page's tests need playwright")
expect = playwright.expect

CHROMIUM = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="the page's tests need a browser: install chromium")

_PATIENCE = 30_000  # Milliseconds, for a busy machine.
_PLACE = """([words, share]) => {
    const nodes = document.createTreeWalker(document.getElementById("text"), NodeFilter.SHOW_TEXT);
    while (!nodes.nextNode().data.includes(words));
    const range = new Range(), start = nodes.currentNode.data.indexOf(words);
    range.setStart(nodes.currentNode, start);
    range.setEnd(nodes.currentNode, start + words.length);
    const box = range.getBoundingClientRect();
    return [box.left + 1 + share * (box.width - 2), box.top + box.height / 2];
}"""


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=_PATIENCE)
    with playwright.sync_playwright() as driver:
        # It resolves no name, so not even the browser's own services can leave this machine.
        rules = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        started = driver.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu", rules])
        yield started.new_context()
        started.close()


@pytest.fixture
def visit(browser, serve):
    """`visit(address)` is a new tab. An error in its scripts, or a request to elsewhere, fails the test."""
    faults = []
    with ExitStack() as stack:

        def open_tab(address):
            page = stack.enter_context(browser.new_page())
            page.set_default_timeout(_PATIENCE)
            page.on("pageerror", faults.append)
            page.on("console", lambda message: "Content Security" in message.text and faults.append(message))
            page.on("request", lambda request: request.url.startswith(address) or faults.append(request))
            page.goto(address)
            expect(page.locator("#card")).to_be_visible()
            return page

        yield open_tab
    assert faults == []


@pytest.fixture
def suggested(monkeypatch):
    """What the tagger suggests for any text. A tiny model's own suggestions would be arbitrary."""
    spans = {}
    monkeypatch.setattr(
        EntityModel,
        "suggest",
        lambda self, _: {span: spans[span] for span in spans if span.type in self.types},
    )
    return spans


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def move(page, key):
    """Press a key that calls the server, and wait until the page has moved on."""
    with page.expect_response(lambda response: not response.url.endswith(("status", "search", "answers"))):
        page.keyboard.press(key)
    expect(page.locator("body.busy")).to_have_count(0)


def drag(page, first, last):
    """From a share of the way through some words, to one through others."""
    start, end = (page.evaluate(_PLACE, list(place)) for place in (first, last))
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=2)
    page.mouse.up()


def mentions(row):
    return [(row["text"][one["start"] : one["end"]], one["label"]) for one in row["spans"]]


def test_by_keyboard_alone(new_session, serve, visit, suggested):
    suggested.update({Span(0, 3, "person"): 0.95, Span(9, 13, "city"): 0.4})
    session = new_session(["Ana Berg flew to New York-based ACME."])
    page = visit(serve(session))
    expect(page.locator("#text mark")).to_have_text(["Ana", "flew"])
    expect(page.locator("#text mark.doubtful")).to_have_text(["flew"])

    press(page, "Tab Shift+ArrowRight 1 Tab Backspace ArrowRight 2 z")
    press(page, "ArrowRight Shift+ArrowRight e" + " Shift+ArrowLeft" * 6 + " 2")
    expect(page.locator("#text mark")).to_have_text(["Ana Berg", "New York"])
    assert stored(session) == []
    move(page, "Enter")
    assert mentions(stored(session)[0]) == [("Ana Berg", "person"), ("New York", "city")]
    expect(page.locator("#finished")).to_be_visible()

    move(page, "z")
    expect(page.locator("#text mark")).to_have_text(["Ana Berg", "New York"])
    move(page, "s")
    expect(page.locator("#progress")).to_contain_text("0 of 1 text, 1 skipped")
    assert stored(session) == []


def test_by_mouse_with_any_script_and_with_markup_as_text(new_session, serve, visit, suggested):
    markup = "<img src=x onerror=alert(1)>"
    text = f"👨‍👩‍👧 🎉 Ana Berg\r\nwrote {markup}\r\n我住在北京市\nאני גר בחיפה היום\nMr.Okafor"
    session = new_session([Item(text, markup, {markup: markup})], ["person", "city", markup])
    page = visit(serve(session))

    drag(page, ("Ana", 0.5), ("Berg", 0.5))  # It snaps to words.
    page.click("#menu [data-type=person]")
    drag(page, ("北京", 0), ("北京", 1))
    page.click("#types [data-type=city]")
    page.keyboard.down("Alt")
    drag(page, ("Okafor", 0), ("Okafor", 1))
    page.keyboard.up("Alt")
    press(page, "1")
    page.click("#exact")
    drag(page, ("חיפה", 1), ("חיפה", 0))
    press(page, "2 e")
    for words in ("wrote", "🎉"):
        page.mouse.click(*page.evaluate(_PLACE, [words, 0.5]))
        press(page, "3")
    page.click("#text mark:has-text('wrote')")
    page.click("#menu .remove")
    page.click("#accept")

    expect(page.locator("#finished")).to_be_visible()
    expected = [
        ("🎉", markup),
        ("Ana Berg", "person"),
        ("北京", "city"),
        ("חיפה", "city"),
        ("Okafor", "person"),
    ]
    assert stored(session)[0]["text"] == text and mentions(stored(session)[0]) == expected
    press(page, "a")
    expect(page.locator("#answers .row")).to_contain_text(markup)
    expect(page.locator("main img")).to_have_count(0)


def test_search_edit_add_a_type_review_and_save(new_session, serve, visit, suggested, tmp_path):
    suggested.update({Span(0, 3, "person"): 0.9, Span(12, 16, "city"): 0.9})
    session = new_session(types=["person"])
    page = visit(serve(session))
    press(page, "/")
    page.keyboard.type("eva FLEW to l")
    move(page, "Enter")
    expect(page.locator("#text")).to_have_text("Eva flew to Lima today.")
    move(page, "Enter")

    press(page, "Tab Backspace n")  # The correction of this text outlasts the new type.
    page.keyboard.type("city")
    press(page, "Enter")
    expect(page.locator("#text mark")).to_have_attribute("data-type", "city")
    expect(page.locator("#review")).to_contain_text("1 earlier answer")
    move(page, "r")
    expect(page.locator("#text mark")).to_have_text(["Eva", "Lima"])
    move(page, "Enter")
    expect(page.locator("#review")).to_be_hidden()

    press(page, "a ArrowDown")
    page.click("#answers .row")
    expect(page.locator("#reason")).to_have_text("Your earlier answer")
    press(page, "Tab Backspace")
    move(page, "Enter")
    assert [(mentions(row), row["labelled_types"]) for row in stored(session)] == [
        ([("Lima", "city")], ["city", "person"])
    ]

    press(page, "Control+s Enter")
    expect(page.locator("#commands code").first).to_contain_text("--file 'my texts.csv'")
    assert (tmp_path / "model/model.safetensors").is_file()


def test_enter_accepts_a_long_text_only_once_its_end_has_been_shown(new_session, serve, visit, suggested):
    session = new_session(["Ana left.\n" * 15 + "Bye."])
    page = visit(serve(session))
    expect(page.locator("#accept")).to_contain_text("Read on")
    press(page, "Enter")
    expect(page.locator("#accept")).to_contain_text("Accept")
    assert stored(session) == []
    move(page, "Enter")
    assert len(stored(session)) == 1


def test_two_tabs_lose_nothing(new_session, serve, visit, suggested):
    session = new_session(TEXTS[:1])
    address = serve(session)
    first, second = visit(address), visit(address)
    press(first, "ArrowRight 1")
    move(first, "Enter")
    press(second, "ArrowRight 2")
    move(second, "Enter")
    expect(second.locator("#problem")).to_contain_text("Another tab")
    expect(second.locator("#text mark")).to_have_attribute("data-type", "city")
    assert mentions(stored(session)[0]) == [("Ana", "person")]
    move(second, "Enter")
    assert mentions(stored(session)[0]) == [("Ana", "city")]


def test_classes_and_the_score(new_session, serve, visit):
    session = new_session(types=["near", "far_away"], kind="class")
    for _ in range(len(TEXTS) - 1):
        question = session.next()
        session.answer(question.item.key, question.spans)
    page = visit(serve(session))
    press(page, "1 t f a r Enter")
    expect(page.locator("#types [aria-pressed=true]")).to_have_attribute("data-type", "far_away")
    move(page, "Enter")
    assert stored(session)[-1]["label"] == "far_away"
    expect(page.locator("#f1")).to_have_text(str(round(100 * session.quality().overall.f1)))


def test_several_classes(new_session, serve, visit):
    session = new_session(TEXTS[:1], ["a trip", "a meal", "a bill"], "classes")
    page = visit(serve(session))
    while page.locator("#types [aria-pressed=true]").count():
        page.locator("#types [aria-pressed=true]").first.click()
    press(page, "1 2 3 2")
    move(page, "Enter")
    assert stored(session)[0]["label"] == ["a bill", "a trip"]
