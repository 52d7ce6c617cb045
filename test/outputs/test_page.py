"""The report, in headless Chromium."""

import json
import shutil
import sqlite3
from contextlib import closing
from datetime import datetime, timezone
from types import SimpleNamespace

import pytest
from chronicle import CABINET, EXIT, Chronicle
from playwright.sync_api import expect, sync_playwright
from stage import opened, rows

from scene_reasoning import sim
from scene_reasoning.cli import main
from scene_reasoning.memory import SceneMemory
from scene_reasoning.sim.oracle import Oracle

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


@pytest.fixture(scope="module")
def replayed(tmp_path_factory):
    """Three visits to a table, seen with the true masks and labels so that the page's content is known."""
    folder, scenario = tmp_path_factory.mktemp("table"), sim.tiny()
    bags = sim.write_recording(folder, scenario, jpeg=True, compressed_depth=True)
    with opened(folder / "store", Oracle(scenario).models) as memory:
        return SimpleNamespace(store=folder / "store", steps=[step.to_json() for step in memory.replay(bags)])


@pytest.fixture
def report(browser, tmp_path):
    """Writes a page and opens it. It must raise no error and ask for nothing but itself."""
    file, troubles, pages = tmp_path / "page.html", [], []

    def report(*arguments, **device):
        assert main(["report", *map(str, arguments), "--output", str(file)]) == 0
        pages.append(page := browser.new_page(timezone_id="UTC", **(device or {"viewport": {"width": 1280, "height": 800}})))
        for event in ("pageerror", "dialog"):
            page.on(event, lambda what: troubles.append(what))
        page.on("console", lambda message: message.type != "error" or troubles.append(message.text))
        page.on("request", lambda request: request.url.startswith((file.as_uri(), "data:")) or troubles.append(request.url))
        page.goto(file.as_uri())
        return page

    yield report
    for page in pages:
        page.close()
    assert not troubles


@pytest.fixture
def store(replayed, tmp_path):
    return shutil.copytree(replayed.store, tmp_path / "store")


def drawn(page):
    """The map is fitted in one frame and drawn in the next."""
    for _ in range(3):
        page.evaluate("() => new Promise(requestAnimationFrame)")
    return page.evaluate("() => document.querySelector('canvas').toDataURL()")


def on_the_map(page, kind="a"):
    drawn(page)
    return sorted(page.locator(f"{kind}.name").all_inner_texts())


def widths(cards):
    return cards.locator("img").evaluate_all("(all) => Promise.all(all.map((one) => one.decode().then(() => one.naturalWidth)))")


def test_it_shows_captions_pictures_a_map_and_histories(report, replayed, tmp_path):
    page = report(replayed.store.parent, "--store", replayed.store)
    assert (tmp_path / "page.html").stat().st_mode & 0o777 == 0o600
    captions = [change["caption"] for step in replayed.steps for change in step["changes"]]
    assert page.locator(".card h3").all_inner_texts() == captions
    assert widths(page.locator(".card")) == [320] * 2 * len(captions)
    heading = page.locator(".list h2").first.inner_text().replace("\xa0", " ")
    assert heading == f"{datetime.fromtimestamp(replayed.steps[1]['stamp'], timezone.utc):%F %T}1 min 1 s after the start, snapshot 2"

    views = {drawn(page)}
    assert page.evaluate(COLORS_ON_THE_MAP) > 500
    page.locator(".card h3").first.click()
    views.add(drawn(page))
    page.get_by_role("button", name="Top", exact=True).click()
    views.add(drawn(page))
    assert len(views) == 3

    page.get_by_text("History of the bottle").click()
    expect(page.locator(".history dl")).to_contain_text("gone")
    assert page.locator(".change h3").all_inner_texts() == captions[-1:]
    assert widths(page.locator(".history > .card"))[0] > 90


def test_links_back_and_reload_follow_the_address_and_so_does_the_map(report, replayed):
    page, move = report("--store", replayed.store), next(one for one in replayed.steps[1]["changes"] if one["type"] == "move")
    start, everything = page.url, on_the_map(page)
    assert len(everything) >= 3
    for number in range(len(everything)):
        label = (name := page.locator("a.name").nth(number)).inner_text()
        name.click()
        expect(page.locator(".history > .card h3")).to_contain_text(label)
        assert on_the_map(page) == [label]
        page.go_back()
        assert on_the_map(page) == everything

    page.get_by_role("searchbox").press_sequentially("mug")
    assert on_the_map(page) == ["mug"]
    assert page.locator("nav [aria-current] small").inner_text() == "1 of 3"
    assert page.locator(".browser .choice small").all_inner_texts() == ["1", "0", "1", "0"]
    page.locator(".card h3").click()
    page.reload()
    assert page.url == f"{start}#view=changes&search=mug&change={move['id']}"
    assert (page.get_by_role("searchbox").input_value(), on_the_map(page, "span")) == ("mug", ["now", "was"])
    page.go_back()
    page.go_back()
    expect(page.locator(".card")).to_have_count(3)

    page.goto(f"{start}#change={move['id']}")
    expect(page.locator(".card.selected h3")).to_have_text(move["caption"])
    page.goto(f"{start}#object=99&page=x&recording=7&view=constructor")
    expect(page.get_by_role("status")).to_have_text("This report has no object 99.")


def test_the_keyboard_reaches_the_map_at_once_and_a_phone_scrolls_over_it(report, replayed):
    page = report("--store", replayed.store)
    for _ in range(4):
        page.keyboard.press("Tab")
    expect(page.get_by_role("button", name="3D")).to_be_focused()
    before = drawn(page)
    page.locator("canvas").press("ArrowLeft")
    assert drawn(page) != before

    page = report("--store", replayed.store, viewport={"width": 360, "height": 640}, has_touch=True, is_mobile=True)
    assert page.locator(".map").bounding_box()["height"] < 50
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.locator(".map summary").tap()
    assert on_the_map(page)
    box, touches = page.locator("canvas").bounding_box(), page.context.new_cdp_session(page)
    assert box["y"] > 320
    for kind, rise in (("touchStart", 0), *(("touchMove", 20 * step) for step in range(1, 6))):
        touches.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": 20, "y": box["y"] + 60 - rise}]})
    touches.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    expect(page.locator("h1")).not_to_be_in_viewport()


def test_since_keeps_a_summary_and_the_alerts_with_their_changes(report, tmp_path, capsys):
    with closing(Chronicle(tmp_path / "room")) as room, SceneMemory(room.folder) as memory:
        memory.watch("anything is left in the fire exit for ten minutes")
        room.add("box", "brown", EXIT)
        room.remove(room.laptop)
        room.step(60)
        room.move(room.mug, CABINET)
        room.step(60)
    rows(room.folder, "UPDATE changes SET record = json_set(record, '$.confidence', 0.3) WHERE id = 3")
    page = report("--store", room.folder, "--since", "30m")
    assert page.locator(".summary p").inner_text() == "On the cabinet, the red mug came from the desk."
    assert page.locator(".card h3").all_inner_texts() == ["add box.", "move mug."]
    assert page.locator(".card:has(.doubtful) h3").all_inner_texts() == ["move mug."]
    page.get_by_text("1 moved").click()
    expect(page.locator(".card h3")).to_have_text(["red mug"])
    page.locator("nav").get_by_text("Alerts").click()
    expect(page.locator(".card h3")).to_have_text(["add box. It has been there for 10 minutes."])
    assert len(widths(page.locator(".card"))) == 2
    page.get_by_text("The change behind it").click()
    expect(page.locator(".change.selected h3")).to_have_text("add box.")
    assert main(["report", "--store", str(room.folder), "--since", "whenever", "--output", str(tmp_path / "no.html")]) == 1
    assert "is not a time" in capsys.readouterr().err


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
    assert page.evaluate(COLORS_ON_THE_MAP) > 500
    kinds = ["declined", *["false alarm"] * 3, "missed", "missed", "object not listed", "wrong answer"]
    assert sorted(page.locator(".card h3 .tag").all_inner_texts()) == kinds
    assert all(widths(card) for card in page.locator(".card").all())
    assert page.locator(".card", has_text=MARKUP).count() == 3
    assert page.locator("figcaption", has_text="Its new place").count() == 2
    page.locator(".card", has_text="Its new place").locator("h3").first.click()
    page.reload()
    assert ("mistake=" in page.url, on_the_map(page, "span")) == (True, ["labelled"])
    page.locator("nav").get_by_text("Objects").click()
    expect(page.locator(".card h3", has_text=MARKUP)).to_have_count(1)

    shutil.rmtree(store)
    page = report("--store", tmp_path / "score")
    assert "pictures and the map" in page.locator(".panel").inner_text()
    page.locator("nav").get_by_text("Mistakes").click()
    expect(page.locator(".card")).to_have_count(len(kinds))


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
    page.locator(".bars button:enabled").first.click()
    assert page.locator(".card").count() == 2
    page.goto(f"{page.url.partition('#')[0]}#change=1234")
    expect(page.locator(".card.selected")).to_contain_text("Parcel 1234")
    expect(page.locator(".card.selected")).to_be_in_viewport()
    assert (tmp_path / "page.html").stat().st_size < 8_000_000
