"""The report, in headless Chromium."""

import json
import shutil
import sqlite3

import pytest
from playwright.sync_api import sync_playwright

from scene_reasoning.cli import main
from scene_reasoning.memory import SceneMemory

MARKUP = "</script><img src=x onerror=alert(1)><!--&amp;\u00e9"
COLORS_ON_THE_MAP = """() => {
    const canvas = document.querySelector("canvas");
    return new Set(new Uint32Array(canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.buffer)).size;
}"""


@pytest.fixture(scope="module")
def browser():
    if not (path := shutil.which("chromium")):
        pytest.skip("chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def report(browser, tmp_path):
    """Writes a page and opens it. It must raise no error and ask for nothing but itself."""
    page, file, troubles = browser.new_page(viewport={"width": 1280, "height": 800}), tmp_path / "page.html", []
    for event in ("pageerror", "dialog"):
        page.on(event, lambda what: troubles.append(what))
    page.on("console", lambda message: message.type != "error" or troubles.append(message.text))
    page.on("request", lambda request: request.url.startswith((file.as_uri(), "data:")) or troubles.append(request.url))

    def report(*arguments):
        assert main(["report", *map(str, arguments), "--output", str(file)]) == 0
        page.goto(file.as_uri())
        return page

    yield report
    page.close()
    assert not troubles


@pytest.fixture
def store(replayed, tmp_path):
    return shutil.copytree(replayed.store, tmp_path / "store")


def drawn(page):
    page.evaluate("() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    return page.evaluate("() => document.querySelector('canvas').toDataURL()")


def widths(cards):
    return cards.locator("img").evaluate_all("(all) => Promise.all(all.map((one) => one.decode().then(() => one.naturalWidth)))")


def test_it_shows_captions_pictures_a_map_and_histories(report, replayed):
    page = report(replayed.store.parent, "--store", replayed.store)
    captions = [change["caption"] for step in replayed.steps for change in step["changes"]]
    assert page.locator(".card h3").all_inner_texts() == captions
    assert widths(page.locator(".card")) == [320] * 2 * len(captions)

    views = {drawn(page)}
    assert page.evaluate(COLORS_ON_THE_MAP) > 500
    page.locator(".card h3").first.click()
    views.add(drawn(page))
    page.get_by_role("button", name="Top", exact=True).click()
    views.add(drawn(page))
    assert len(views) == 3

    page.get_by_text("History of the bottle").click()
    assert "gone" in page.locator(".history dl").inner_text()
    assert page.locator(".change h3").all_inner_texts() == captions[-1:]
    assert widths(page.locator(".history > .card")) == [160]


def test_every_mistake_has_pictures_and_text_stays_text(report, store, replayed, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")  # No Java to start
    mug = next(change for change in replayed.steps[1]["changes"] if change["type"] == "move")
    with SceneMemory(store) as memory:
        memory.relabel(mug["object"], MARKUP)
    changes = [{"time": 90, "type": "add", "name": MARKUP, **place} for place in ({"to": mug["from"]}, {})]
    questions = [{"question": MARKUP, "answer": MARKUP, "type": MARKUP}, {"question": "What colour is the teapot?", "answer": "pink"}]
    truth = tmp_path / "<b>bold & <i>.json"
    truth.write_text(json.dumps({"labels": MARKUP, "changes": changes, "questions": questions, "objects": [{"name": "piano"}]}))
    paths = ["--truth", str(truth), "--store", str(store), "--output", str(tmp_path / "score")]
    assert main(["eval", *paths, "--engine", "program", "--min", "f1=0.5"]) == 1

    page = report("--store", tmp_path / "score")
    assert page.title() == page.locator("h1").inner_text() == f"Score of {truth.name}"
    assert "f1 is 0 for grounded + program" in page.locator(".fault").inner_text()
    assert f"qa_right.{MARKUP}" in page.locator("table").inner_text()
    page.locator("nav").get_by_text("Mistakes").click()
    drawn(page)
    drawn(page)  # The map was hidden beside the score, and is fitted before it is drawn.
    assert page.evaluate(COLORS_ON_THE_MAP) > 500
    kinds = ["declined", *["false alarm"] * 3, "missed", "missed", "object not listed", "wrong answer"]
    assert sorted(page.locator(".card .tag").all_inner_texts()) == kinds
    assert all(widths(card) for card in page.locator(".card").all())
    assert page.locator(".card", has_text=MARKUP).count() == 3
    assert page.locator("figcaption", has_text="Its new place").count() == 2
    page.locator("nav").get_by_text("Objects").click()
    assert page.locator(".card h3", has_text=MARKUP).count() == 1

    shutil.rmtree(store)
    page = report("--store", tmp_path / "score")
    assert "pictures and the map" in page.locator(".panel").inner_text()
    page.locator("nav").get_by_text("Mistakes").click()
    assert page.locator(".card").count() == len(kinds)


def test_ten_thousand_changes_are_paged_and_searched(report, store, tmp_path):
    with sqlite3.connect(store / "scene.db") as database:
        last, snapshot, record = database.execute("SELECT id, snapshot, record FROM changes ORDER BY id DESC").fetchone()
        for number in range(last + 1, 10_001):
            change = json.loads(record) | {"id": number, "caption": f"Parcel {number} was taken."}
            database.execute("INSERT INTO changes VALUES (?, ?, ?)", (number, snapshot, json.dumps(change)))
        database.execute("INSERT INTO pictures SELECT id, before, after FROM changes, pictures WHERE id > 9950 AND change = ?", (last,))
    database.close()
    page = report("--store", store, "--pictures", 45)
    assert page.locator(".card h3").first.inner_text() == "Parcel 10000 was taken."
    assert page.locator("*").count() < 2000
    page.get_by_role("button", name="Next").first.click()
    assert "41 to 80 of 10,000 changes" in page.locator(".pager").first.inner_text()
    assert page.locator(".card img").count() == 2 * 5
    page.get_by_role("searchbox").fill("parcel 7777")
    assert page.locator(".card h3").all_inner_texts() == ["Parcel 7777 was taken."]
    page.get_by_role("searchbox").fill("")
    page.locator(".bars button").first.click()
    assert page.locator(".card").count() == 2
    assert (tmp_path / "page.html").stat().st_size < 8_000_000
