"""The server's page, driven in headless Chromium."""

import shutil

import docx
import pytest

playwright = pytest.importorskip("playwright.sync_api", reason="needs playwright")
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium on the PATH")


@pytest.fixture(scope="module")
def browser():
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def page(browser, address):
    page = browser.new_page()
    requests, errors = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    page.goto(address)
    yield page
    page.close()
    assert errors == []
    assert all(url.removeprefix("blob:").startswith(address) for url in requests)


def download(page):
    with page.expect_download() as started:
        page.click("#download")
    return started.value


def test_a_pasted_essay_is_reviewed_and_downloaded(page):
    text = "🙂 We goed to teh <script>alert(1)</script> with umbrella. <img src=x> A sum."
    page.fill("#text", text)
    page.click("#check")
    cards = page.locator("#cards li")
    cards.nth(0).get_by_role("button", name="Accept").click()
    cards.nth(1).get_by_role("button", name="ten").click()
    cards.nth(2).get_by_role("button", name="Reject").click()
    cards.nth(3).get_by_role("button", name="Accept").click()
    expected = text.replace("goed", "went").replace("teh", "ten").replace("sum", "=1+1")
    assert page.inner_text("#essay") == expected
    assert page.inner_text("#count") == "3 of 4 accepted"
    assert page.locator("main script, main img").count() == 0
    assert download(page).path().read_text("utf-8") == expected


def test_a_word_file_comes_back_marked_and_a_pdf_is_refused(page, word_file):
    def upload(name, data):
        page.set_input_files("#file", {"name": name, "mimeType": "text/plain", "buffer": data})

    upload("<b>a.pdf", b"%PDF-1.4")
    assert page.wait_for_selector("#message:not(:empty)").inner_text().startswith("<b>a.pdf: a PDF")
    upload("=1+1.docx", word_file("We goed to teh shop."))
    page.click("#accept-all")
    assert page.inner_text("#name") == "=1+1.docx"
    result = download(page)
    assert result.suggested_filename == "corrected-=1+1.docx"
    marked = docx.Document(str(result.path()))
    assert marked.element.xpath("//w:ins//w:t/text()") == ["went", "the"]
