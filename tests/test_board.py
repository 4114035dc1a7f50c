"""The board, driven in real Chromium."""

import http.client
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright
from support import FACTS


@contextmanager
def serving(project, *flags):
    command = ["memento", "serve", "--no-open", *flags]
    with subprocess.Popen(command, cwd=project.root, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.terminate()


@pytest.fixture(scope="module")
def browser():
    if not (
        program := next(
            filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
        )
    ):
        pytest.skip("the browser tests need Chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def page(browser, project):
    with (
        serving(project) as address,
        browser.new_context(viewport={"width": 640, "height": 800}) as context,
    ):
        page = context.new_page()
        page.goto(address)
        yield page
        assert page.evaluate("document.documentElement.scrollWidth") <= 640


def go(page, path):
    page.goto(f"http://{urlsplit(page.url).netloc}{path}")


def submit(page, summary, button, **fields):
    form = page.locator(
        "details", has=page.get_by_text(summary, exact=True).and_(page.locator("summary"))
    )
    if form.get_attribute("open") is None:
        form.locator("summary").click()
    for name, value in fields.items():
        form.locator(f"[name={name}]").fill(value)
    press(page, button)


def press(page, button):
    with page.expect_navigation():
        page.get_by_role("button", name=button, exact=True).click()


def test_verdicts(project, page):
    project.add_control("--review-by 2027-01-01")
    project.run("control log C-005 --outcome blocked")
    page.reload()
    first = page.locator("article").first
    expect(first).to_contain_text("9 days overdue")
    expect(first.get_by_role("img")).to_have_attribute("aria-label", re.compile("1 blocked"))
    first.get_by_role("link", name="Review C-005").click()
    submit(page, "Postpone", "Postpone it", until="03/04/2027", reason="Holidays")
    expect(page.get_by_role("alert")).to_contain_text("ambiguous")
    submit(page, "Postpone", "Postpone it", until="30d")
    submit(page, "Amend", "Amend it", owner="ops", reason="Handed over")
    submit(page, "Keep", "Keep it", evidence="It caught one")
    submit(page, "Retire", "Retire it", reason="Slow", lesson="Time it first")
    history = project.json("show C-005")["history"]
    assert [entry["action"] for entry in history] == [
        "registered",
        "postponed",
        "amended",
        "kept",
        "retired",
    ]
    assert (history[1]["reason"], history[2]["owner"]) == ("Holidays", "ops")
    go(page, "/")
    expect(page.locator("article.retired")).to_contain_text("Time it first")


def test_the_life_of_a_note(project, page):
    go(page, "/new")
    page.get_by_label("Kind").select_option("todo")
    page.get_by_label("Title").fill("Round once")
    page.get_by_label("Text (Markdown)").fill("See C-001, **not** D-404.\nTwo lines.")
    page.get_by_label("Code it depends on").fill("src/money.py")
    press(page, "Save")
    expect(page.locator(".prose a")).to_have_text(["C-001"])
    assert project.json("show T-001")["body"] == "See C-001, **not** D-404.\nTwo lines.\n"
    project.append("src/money.py", "# more\n")
    go(page, "/memory")
    page.get_by_role("link", name="1 stale").click()
    page.get_by_role("link", name="Round once").click()
    press(page, "Still true: verify")
    assert project.json("show T-001")["freshness"] == "fresh"
    submit(page, "Close", "Close it", reason="Done it")
    press(page, "Archive")
    press(page, "Restore")
    assert project.json("show T-001")["status"] == "done"
    go(page, "/memory")
    page.get_by_label("Search").fill("round")
    page.keyboard.press("Enter")
    page.get_by_role("link", name="Round once").click()
    submit(page, "Remove", "Delete the text")
    assert project.json("show T-001")["status"] == "removed"


def test_a_save_over_a_changed_file_is_refused_and_keeps_what_was_typed(project, page):
    project.write(f"{FACTS}/a.md", "---\r\nmine: 1 # kept\r\n---\r\nOld\r\n")
    go(page, "/edit/a")
    page.get_by_label("Text (Markdown)").fill("\nTyped")
    project.append(f"{FACTS}/a.md", "Meanwhile\r\n")
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("changed after you opened it")
    expect(page.get_by_label("Text (Markdown)")).to_have_value("\nTyped")
    assert "Meanwhile" in project.read(f"{FACTS}/a.md")
    press(page, "Save mine over it")
    assert project.read(f"{FACTS}/a.md") == "---\r\nmine: 1 # kept\r\n---\r\n\r\nTyped\r\n"


def test_what_waits_for_the_user(project, page):
    project.run("add lesson --propose --title Wanted")
    project.run("plan new --title Refunds")
    go(page, "/waiting")
    press(page, "Approve")
    press(page, "Approve the plan")
    project.run("evidence run --", sys.executable, "-c", "print('2 ' + 'failed'); exit(1)", code=1)
    project.run("plan claim P-001 --evidence E-001")
    project.run("add lesson --propose --title Unwanted")
    page.reload()
    expect(page.locator("article").first).to_contain_text(re.compile("failed run.*2 failed", re.S))
    press(page, "Accept as done")
    press(page, "Reject")
    assert (project.json("show P-001")["status"], project.ids("list --kind lesson")) == (
        "accepted",
        ["L-001"],
    )
    assert project.json("inbox") == []


def test_hostile_text_stays_text(project, page):
    hostile = (
        "<script>document.title='x'</script> <img src=x> [a](javascript:alert(1)) ![b](/x.png)"
    )
    project.run("add fact --title '<b>t</b>' --link 'javascript:alert(1)' --body", hostile)
    go(page, "/records/K-001")
    expect(page.locator("main")).to_contain_text("<script>")
    expect(page.locator("main :is(script, img, b, [href^=javascript])")).to_have_count(0)


def test_the_html_report_stands_alone(project, browser):
    project.run("control amend C-001 --reason R --title '<i>x</i>'")
    project.run("report --format html --as-of 40d --output report.html")
    with browser.new_context() as context:
        page, requests = context.new_page(), []
        page.on("request", requests.append)
        page.goto((project.root / "report.html").as_uri())
        expect(page.locator("article.overdue")).to_contain_text("<i>x</i>")
        assert len(requests) == 1 and page.locator("form").count() == 0


def test_only_the_holder_of_the_address_gets_in(project):
    project.write("memento/MANUAL_TODO.md", "private")
    with serving(project, "--read-only") as address:
        url = urlsplit(address)

        def ask(path, method="GET", **headers):
            connection = http.client.HTTPConnection(url.netloc)
            connection.request(method, path, headers=headers)
            return connection.getresponse()

        assert url.hostname == "127.0.0.1"
        assert "default-src 'none'" in ask(f"/?{url.query}").headers["Content-Security-Policy"]
        assert "<form method" not in ask(f"/records/C-001?{url.query}").read().decode()
        refused = [
            ask("/"),
            ask("/style.css"),
            ask("/?token=%C3%A9"),
            ask(f"/do/add?{url.query}", "POST"),
        ]
        refused += [
            ask(f"/?{url.query}", Host="board.test"),
            ask(f"/?{url.query}", Origin="http://board.test"),
        ]
        assert [response.status for response in refused] == [403] * 6
        for name in ("memento/MANUAL_TODO.md", "..%2F..%2Fsecret", "memento/config.yml", "%00"):
            assert ask(f"/records/{name}?{url.query}").status == 404
        assert "cannot be used" in project.refused(f"serve --no-open --port {url.port}")
