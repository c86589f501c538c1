import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.web.hostile import MARKUP

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")

pytestmark = [pytest.mark.browser, pytest.mark.skipif(not CHROMIUM, reason="no Chromium on PATH")]
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, timeout=300_000)


@pytest.fixture
def page(browser, client):
    """Fails its test if a script runs, the browser objects, or another host is asked."""
    home, incidents = str(client.base_url), []
    # Without the policy, escaping alone must keep archived markup from running.
    with browser.new_context(base_url=home, bypass_csp=True) as context:
        context.set_default_timeout(60_000)
        page = context.new_page()
        page.on("dialog", lambda dialog: (incidents.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda sent: sent.url.startswith(home) or incidents.append(sent.url))
        yield page
    assert not incidents


def search(page, query):
    page.goto("/")
    page.get_by_label("Query", exact=True).fill(query)
    page.keyboard.press("Enter")
    page.wait_for_url("**/search?q=*")


def test_search_filter_and_open_a_capture(page):
    search(page, '"sea wall"')
    expect(page.locator("#total")).to_contain_text("7 results")
    expect(page.locator(".snippet mark").first).to_have_text("sea wall", ignore_case=True)

    page.locator("#facet-site").get_by_text("town-library.example").click()
    expect(page.locator(".hits > li")).to_have_count(1)
    expect(page.locator(".when")).to_contain_text("3 identical captures")
    page.locator("#facet-year").get_by_text("2023").click()
    expect(page.locator(".when a")).to_have_text(["9 Jun 2023"])
    page.locator(".chip", has_text="town-library").click()
    expect(page.locator(".hits > li")).to_have_count(5)

    page.get_by_role("link", name="The great flood in photographs").click()
    expect(page.locator("#text mark")).to_have_text(["sea wall"])
    expect(page.locator("#metadata")).to_contain_text("9 Jun 2023")
    expect(page.locator("#knowledge")).to_contain_text("entity The great flood")
    page.locator("#captures").get_by_text("2024").click()
    expect(page.locator("#metadata")).to_contain_text("9 Jul 2024")
    page.locator("#knowledge").get_by_text("entity The great flood").click()
    expect(page.locator("#answer")).to_contain_text("schema:mentions")


def test_options_paging_timeline_and_export(page):
    search(page, "sea")
    page.get_by_text("Options").click()
    page.get_by_label("Identical captures").select_option("false")
    page.get_by_role("button", name="Search").click()
    expect(page.locator(".hits > li")).to_have_count(10)
    total = int(page.locator("#total").inner_text().split()[0])
    seen = []
    for number in range(1, -(-total // 10) + 1):
        if number > 1:
            page.get_by_role("link", name="Next").click()
        expect(page.locator(".pager [aria-current]")).to_have_text(str(number))
        page.wait_for_load_state()
        seen += [link.get_attribute("href") for link in page.locator(".hits h2 a").all()]
    assert len(set(seen)) == len(seen) == total > 20

    page.locator(".timeline a").first.click()
    expect(page.locator(".chip")).to_have_text("2020-03")
    with page.expect_download() as download:
        page.get_by_text("Export CSV").click()
    rows = download.value.path().read_text().splitlines()
    assert len(rows) == 1 + page.locator(".hits > li").count()


def test_a_query_error_is_shown_in_place(page):
    search(page, "#combine(storm #1(sea wall)")
    expect(page.get_by_role("alert")).to_contain_text("column 9")
    expect(page.get_by_label("Query", exact=True)).to_have_value("#combine(storm #1(sea wall)")
    page.get_by_text("as plain text").click()
    expect(page.locator(".hits h2").first).to_be_visible()


def test_archived_and_typed_markup_stays_text(page):
    def assert_inert(*places):
        for place in places:
            expect(page.locator(place).first).to_contain_text(MARKUP)
        assert page.locator("script, [onerror]").count() == 0
        assert page.title() != "ran"

    search(page, f"horse {MARKUP}")
    expect(page.get_by_label("Query", exact=True)).to_have_value(f"horse {MARKUP}")
    assert_inert(".hits h2", ".snippet")
    expect(page.locator(".url").first).to_contain_text("<script>")
    page.locator(".hits h2 a").first.click()
    assert_inert("h1", "#text", "#knowledge")
    page.locator("#knowledge").get_by_text("entity trojan").click()
    assert_inert("#answer")
    page.get_by_label("SPARQL query").fill(MARKUP)
    page.get_by_text("Run query").click()
    expect(page.get_by_role("alert")).to_be_visible()
    assert_inert("textarea")


@pytest.mark.parametrize(
    "url", ["/search", "/search?q=sea+trojan", "/sparql?query=SELECT*{?s ?p ?o}", "/api"]
)
def test_pages_fit_a_phone(page, url):
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.goto(url).ok
    assert page.evaluate("document.documentElement.scrollWidth") == 360
