"""The marking page in Firefox, which typesets MathML with another engine than Chromium's."""

import csv
import shutil

import pytest
from marionette_driver import By, Keys, Wait
from marionette_driver.marionette import Marionette
from review import homework
from review.serving import serving

pytestmark = pytest.mark.slow


@pytest.fixture
def firefox(tmp_path):
    if not (program := shutil.which("firefox-esr") or shutil.which("firefox")):
        pytest.skip("there is no Firefox on PATH")
    client = Marionette(bin=program, headless=True, port=0, gecko_log=str(tmp_path / "gecko.log"))
    client.start_session()
    yield client
    client.cleanup()


def test_a_proof_is_read_and_a_pdf_is_marked(firefox, tmp_path):
    def until(condition):
        Wait(firefox, timeout=30).until(lambda _: firefox.execute_script(f"return {condition}"))

    def type_keys(*keys):
        firefox.get_active_element().send_keys(*keys)

    out = homework.graded(tmp_path)
    with serving(out) as server:
        firefox.navigate(server.address)
        firefox.find_element(By.NAME, "marker").send_keys("Maya", Keys.ENTER)
        until("document.querySelector('header')")

        firefox.navigate(f"{server.root}written/union_bound/cy")
        rows = firefox.find_elements(By.CSS_SELECTOR, ".answer li mtr")
        assert len(rows) == 2 and rows[1].rect["y"] > rows[0].rect["y"] + 10

        firefox.navigate(f"{server.root}written/union_bound/ada")
        type_keys(Keys.ARROW_RIGHT)
        until("document.querySelector('.page:not([hidden]) img[alt$=\"page 4\"]')?.naturalWidth")
        firefox.find_element(By.CSS_SELECTOR, ".page:not([hidden]) img").click()
        type_keys("Look here.", Keys.ESCAPE)
        type_keys("s")
        type_keys("3", Keys.ENTER)
        until("document.querySelector('h1')?.textContent == 'bo'")
    with (out / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
        assert next(csv.DictReader(file))["union_bound"] == "3"
    assert "ada_quill.pdf, page 4: Look here." in (out / "feedback/ada.txt").read_text("utf-8")
