"""A visitor, on a server that is open to the network."""

from playwright.sync_api import expect

from benchmarks.dashboard import serve, settle
from bonecore import load_model


def press(page, role, name):
    settle(page)
    page.get_by_role(role, name=name).last.click()


def test_a_visitor_trains_and_keeps_a_model_and_nothing_reaches_the_disk(page, tmp_path):
    home = tmp_path / "home"
    home.mkdir()
    places = ("HOME", "TMPDIR", "BONECORE_WORKSPACE", "XDG_DATA_HOME", "XDG_CACHE_HOME")
    options, env = ("--demo", "--address", "0.0.0.0"), dict.fromkeys(places, str(home))
    with serve(options=options, cwd=home, env=env) as (url, _):
        page.goto(f"{url}/cohort")
        press(page, "radio", "NHANES")
        expect(page.get_by_text("The demo stores no downloads")).to_be_visible()
        expect(page.get_by_role("textbox")).to_have_count(0)

        press(page, "link", "Study")
        press(page, "button", "Try simulated patients")
        expect(page.get_by_text("do not enter or upload real patients")).to_be_visible()
        expect(page.get_by_role("radio", name="Image study")).to_have_count(0)
        for kind in ("Random forest", "XGBoost", "Additive model"):
            press(page, "button", f"Remove {kind}")
        press(page, "button", "Start the study")
        expect(page.get_by_role("cell", name="Majority class")).to_be_visible()
        press(page, "button", "Save the model")
        page.get_by_label("Name of the model").fill("Mine")
        page.get_by_role("button", name="Save", exact=True).click()
        expect(page.get_by_role("button", name="Use it on the Patient page")).to_be_visible()
        with page.expect_download() as download:
            press(page, "button", "Download")
        assert load_model(download.value.path()).name == "Mine"

        other = page.context.new_page()
        other.goto(f"{url}/study")
        press(other, "radio", "Saved models")
        expect(other.get_by_text("No model is saved")).to_be_visible()
    written = [path.relative_to(home) for path in home.rglob("*") if path.is_file()]
    assert [path for path in written if "matplotlib" not in path.parts] == []  # its list of fonts
