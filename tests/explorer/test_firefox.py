"""The main paths, in Firefox."""

from tests.conftest import missing
from tests.explorer.firefox import ARROW_DOWN, CONTROL, ENTER, FIREFOX, firefox
from tests.serving import eventually


def test_reading_supposing_querying_and_downloading(server, tmp_path):
    if not FIREFOX:
        missing("Firefox is not on the PATH")
    wrong, panel = "//td[contains(@class, 'false-belief')]/a", "//aside[@class='panel']"
    with firefox(tmp_path) as browser:
        browser.call("SetWindowRect", width=1440, height=900)
        browser.call("Navigate", url=server.url)
        browser.type(wrong, ARROW_DOWN + ENTER)
        assert browser.text(f"{panel}//h2") == "Dev on present"
        browser.type("//input[@aria-label='Question']", f"Where does Dev think the cake is?{ENTER}")
        assert browser.text("//*[@aria-label='Answer']//strong") == "oven"

        browser.click("//button[.='What if…']")
        browser.type(
            "//textarea[@aria-label='Draft']",
            "Dev entered the kitchen.\nDev looked in the cupboard.",
        )
        browser.find("//*[@aria-label='Answer']//strong[.='cupboard']")
        browser.type("//textarea[@aria-label='Draft']", "\nDev juggled.")
        browser.find("//div[@class='faulty'][.='Dev juggled.']")

        browser.click("//nav/a[.='Pictures']")
        browser.click("//*[name()='text'][.='✗ oven']")
        browser.find(f"{panel}//p[contains(., 'told a lie')]")
        browser.click("//nav/a[.='Conflicts']")
        assert "believes" in browser.text("//a[@class='card']")
        browser.click("//nav/a[.='Predictions']")
        assert "look in the drawer" in browser.text("//ol[@class='plan']")

        browser.click("//nav/a[.='SPARQL']")
        browser.find("//section//div[@class='lines']//span[.='SELECT']")
        browser.type("//textarea[@aria-label='Query']", CONTROL + ENTER)
        assert "Carla" in browser.text("//table[@class='results']")
        browser.click("//button[.='Download CSV']")
        saved = tmp_path / "results.csv"
        eventually(lambda: saved.exists() and "Carla" in saved.read_text())
