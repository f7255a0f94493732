import pandas as pd
from playwright.sync_api import expect

from benchmarks.dashboard import settle

MESSY = (
    "Knochensprechstunde\n\nMRN;Age;Sex;Weight (lb);Height (m);Station\n"
    "=1+1;55;1;210;1,80;Süd\n0042;84;2;97;1,52;Süd\n0043;;2;130;1,60;Nord\nMean;69,5;;145,7;1,64;\n"
).encode("cp1252")


def test_a_messy_list_is_asked_about_sorted_downloaded_and_opened(page, server):
    page.goto(f"{server}/patient")
    page.get_by_role("button", name="Clinic list").click()
    page.locator("input[type=file]").set_input_files(
        {"name": "clinic.csv", "mimeType": "text/csv", "buffer": MESSY}
    )
    page.get_by_role("combobox", name="is coded").click()
    page.get_by_role("option", name="1 is male, 2 is female").click()
    expect(page.get_by_text("Patients by risk")).to_be_visible()
    settle(page)

    with page.expect_download() as download:
        page.get_by_test_id("stDownloadButton").get_by_role("button", name="CSV").click()
    listed = pd.read_csv(download.value.path(), dtype=str)
    assert listed["Patient"].tolist() == ["0042", "'=1+1", "0043"]
    assert "Age is missing" in listed["Note"][2]

    grid = page.get_by_test_id("stDataFrame")
    grid.hover()
    expect(grid.get_by_role("button", name="Download as CSV")).to_be_hidden()
    grid.click(position={"x": 70, "y": 50})
    expect(page.get_by_role("textbox", name="Name or number")).to_have_value("0042")

    page.get_by_role("button", name="Clinic list").click()
    expect(page.get_by_text("Patients by risk")).to_be_visible()
    settle(page)
    expect(grid).to_be_visible()
