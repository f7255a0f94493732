"""The Radiograph page and its viewer, in Chromium. What is drawn is judged from screenshots."""

import re

import cv2
import nrrd
import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from benchmarks.dashboard import serve, settle
from benchmarks.inputs import dicom_file
from bonecore import patellar_radiomics, read_radiograph
from bonecore.imaging.finder import find_knee
from bonecore.imaging.phantom import phantom

SPOT = (700, 310)  # the centre of a grey square on the test card
THREE_FIGURES = re.compile(r"\d% Normal.*\d% Osteopenia.*\d% Osteoporosis")
YELLOW = (255, 210, 63)


def card(spacing=(0.2, 0.2)):
    """Black and white strips pin the window, so that the square shows as grey 191."""
    pixels = np.full((900, 1100), 1000, np.uint16)
    pixels[:, :50], pixels[:, -50:] = 0, 4000
    pixels[SPOT[1] - 40 : SPOT[1] + 41, SPOT[0] - 40 : SPOT[0] + 41] = 3000
    pixels[600:700, 300:400] = 1004  # too faint for 8 bits
    return dicom_file(pixels, **({"PixelSpacing": list(spacing)} if spacing else {}))


def upload_of(data, name="film"):
    return {"name": name, "mimeType": "application/octet-stream", "buffer": data}


class Screen:
    def __init__(self, page, url):
        self.page, self.canvas = page, page.get_by_role("application")
        self.readout = page.locator(".st-key-bc-readout")
        self.received = []
        page.on(
            "websocket", lambda s: s.on("framereceived", lambda f: self.received.append(len(f)))
        )
        page.goto(f"{url}/radiograph")

    def upload(self, data, name="film"):
        self.page.locator("input[type=file]").set_input_files(upload_of(data, name))
        expect(self.page.locator(".st-key-bc-film-bar")).to_contain_text(name)
        return self.ready()

    def ready(self):
        expect(self.canvas).to_have_attribute("aria-busy", "false")
        settle(self.page)
        return self

    def press(self, *names):
        for name in names:
            self.page.get_by_role("button", name=name, exact=True).click()

    def tab(self, name):
        self.page.get_by_role("tab", name=name).click()

    def shot(self):
        png = np.frombuffer(self.canvas.screenshot(), np.uint8)
        return cv2.imdecode(png, cv2.IMREAD_COLOR_RGB).astype(int)

    def find(self, colour, tolerance=6):
        """The centre, on the page, and the size of the largest patch of a colour."""
        patches = (np.abs(self.shot() - colour).max(axis=2) <= tolerance).astype(np.uint8)
        _, _, stats, _ = cv2.connectedComponentsWithStats(patches)
        left, top, width, height, _ = stats[1 + stats[1:, cv2.CC_STAT_AREA].argmax()].tolist()
        box = self.canvas.bounding_box()
        corner = np.floor([box["x"], box["y"]])
        return corner + np.array([left + width / 2, top + height / 2]), (width, height)

    def fitted(self, point, size):
        """Where a file point lies on the page when the whole film is centred in the canvas."""
        box = self.canvas.bounding_box()
        room = np.array([box["width"], box["height"]])
        offset = (np.add(point, 0.5) - np.divide(size, 2)) * (room / size).min()
        return np.array([box["x"], box["y"]]) + room / 2 + offset

    def drag(self, start, end):
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end, steps=3)
        self.page.mouse.up()

    @property
    def roi(self):
        self.page.evaluate("() => new Promise(requestAnimationFrame)")
        return tuple(map(int, re.findall(r"\d+", self.page.locator("output").inner_text())))


@pytest.fixture
def screen(page, server):
    return Screen(page, server)


def test_an_upload_gives_results_on_one_screen_with_no_click(screen, page):
    knee = phantom()
    header = {"PatientAge": "071Y", "PatientSex": "F", "PatientWeight": 52}
    screen.upload(dicom_file(knee.image.pixels, ImagerPixelSpacing=[0.15, 0.15], **header))
    assert np.hypot(*np.subtract(screen.roi, knee.roi)) * 0.15 < 4
    for part in (screen.canvas, screen.readout, page.get_by_text("detector spacing")):
        expect(part).to_be_in_viewport(ratio=1)
    expect(page.get_by_text("Chance of osteoporosis on DXA")).to_be_in_viewport(ratio=1)
    expect(screen.readout).to_contain_text("%")


def test_a_real_film_gives_every_output_and_one_pixel_at_two_widths(screen, page, public_data):
    path, roi = public_data / "knee-lateral" / "fullres" / "IMG0000014.jpg", (372, 1748)
    screen.upload(path.read_bytes())
    for label, text in {"Pixel spacing": "0.15", "Age": "67", "Weight": "55"}.items():
        page.get_by_role("textbox", name=label).fill(text)
        page.keyboard.press("Enter")
        settle(page)
    page.get_by_text("Female", exact=True).click()
    expect(page.get_by_text("Chance of osteoporosis on DXA")).to_be_visible()

    for width in (900, 1800):
        page.set_viewport_size({"width": width, "height": 800})
        settle(page)
        screen.press("Whole film")
        page.mouse.click(*screen.fitted(roi, (2304, 2880)))
        expect(screen.readout).to_contain_text("the ROI at 372, 1748")
        screen.press("Propose again")
        expect(screen.readout).not_to_contain_text("the ROI at 372, 1748")

    expect(screen.readout.filter(has_text="patella-radiomics")).to_contain_text(THREE_FIGURES)
    expect(page.locator(".js-plotly-plot", has_text="(SHAP)").first).to_be_visible()
    page.get_by_text("LIME", exact=True).click()
    expect(page.locator(".js-plotly-plot", has_text="nearby (LIME)").first).to_be_visible()
    screen.tab("Whole knee")
    expect(screen.readout.filter(has_text="knee-dtct")).to_contain_text(THREE_FIGURES)
    expect(page.get_by_label("Opacity")).to_be_visible()
    screen.tab("Reliability")
    expect(page.get_by_text("public lateral knees")).to_be_visible()

    screen.tab("930 features")
    files = []
    for name in ("Features (CSV)", "PyRadiomics settings", "Mask (NRRD)"):
        with page.expect_download() as download:
            page.get_by_role("button", name=name).click()
        files.append(download.value.path())
    expected = patellar_radiomics(read_radiograph(path, 0.15), screen.roi)
    assert pd.read_csv(files[0]).iloc[0][list(expected)].to_dict() == pytest.approx(expected)
    assert "binCount: 64" in files[1].read_text()
    mask = np.argwhere(nrrd.read(str(files[2]))[0])
    assert (tuple(mask.mean(axis=0)), *np.ptp(mask, axis=0)) == (screen.roi, 100, 100)


def test_a_click_finds_the_same_pixel_however_the_film_is_shown(screen, page):
    screen.upload(card(spacing=(0.3, 0.15)))
    for change in ((), ("Flip",), ("Rotate",), ("Rotate", "Flip"), ("Zoom in",)):
        screen.press(*change)
        centre, size = screen.find(191)
        page.mouse.click(*centre)
        assert screen.roi == pytest.approx(SPOT, abs=4), change
        page.mouse.click(*centre + 100)  # out of the way
        settle(page)
    assert size[1] / size[0] == pytest.approx(2, rel=0.1)  # pixels twice as tall as they are wide


def test_the_circle_is_15_mm_and_follows_a_drag_the_keys_and_the_poles(screen, page):
    screen.upload(card(spacing=(0.3, 0.15)))
    page.mouse.click(*screen.find(191)[0] + (-40, 100))
    screen.press("1:1, full resolution")
    (x, y), (centre, size) = screen.roi, screen.find(YELLOW, tolerance=60)
    assert size == pytest.approx((102, 102), abs=2)  # 15 mm at 0.15 mm, and the line's width
    screen.drag(centre + 20, np.add(centre, (50, 60)))
    assert screen.roi == (x + 30, y + 20)
    screen.press("Flip")
    screen.canvas.press("ArrowLeft")
    screen.canvas.press("Shift+ArrowUp")
    assert screen.roi == (x + 31, y + 17)

    screen.press("Reset", "Poles")
    for pole in ((300, 200), (360, 800)):  # rows count double here
        page.mouse.click(*screen.fitted(pole, (1100, 1800)))
    assert screen.roi == pytest.approx((340, 300), abs=1)


def test_the_window_reaches_12_bits_and_display_never_asks_the_server(screen, page):
    screen.upload(card())
    screen.press("Reset")  # takes the keyboard's focus ring off the film
    sent, before = len(screen.received), screen.shot()
    screen.press("Invert")
    assert np.median(screen.shot() + before) == 255
    screen.press("Reset", "Window")
    start = screen.fitted((100, 800), (1100, 900))
    screen.drag(start, start - (0, 100))  # down to the background's grey
    screen.drag(start, np.add(start, (900, 0)))  # and 64 times the contrast
    left, top = np.subtract(*(screen.fitted(p, (1100, 900)) for p in ((350, 650), (550, 450))))
    shot = screen.shot()[..., 0]
    row, column = np.array(shot.shape) // 2
    assert shot[row + int(top), column + int(left)] - shot[row, column] == pytest.approx(16, abs=2)
    page.mouse.wheel(0, -120)
    screen.press("Reset")
    assert np.abs(screen.shot() - before).max() == 0
    assert len(screen.received) == sent


def test_the_ruler_sets_the_scale(screen, page):
    screen.upload(card(spacing=None))
    screen.press("Ruler")
    screen.drag(*(screen.fitted(end, (1100, 900)) for end in ((200, 300), (500, 700))))
    page.get_by_label("Known length").fill("85")
    screen.press("Set scale")
    expect(page.get_by_text("0.17 mm a pixel (user calibration)")).to_be_visible()


def test_touch_places_drags_and_pinches(screen, page):
    screen.upload(card())
    centre, size = screen.find(191)
    device = page.context.new_cdp_session(page)

    def touch(*moments):
        for kind, fingers in zip(("touchStart", "touchMove"), moments, strict=False):
            points = [{"x": x, "y": y} for x, y in fingers]
            device.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        device.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    touch([centre])
    assert screen.roi == pytest.approx(SPOT, abs=4)
    touch([centre], [centre - (120, 0)])
    moved = screen.roi
    assert moved == pytest.approx((SPOT[0] - 120 * 81 / size[0], SPOT[1]), abs=15)
    touch([centre - 30, centre + 30], [centre - 60, centre + 60])
    assert screen.find(191)[1] == pytest.approx(np.multiply(size, 2), abs=4)
    assert screen.roi == moved


def test_the_class_to_explain_is_renamed_with_the_patient(screen, page):
    screen.press("Open the phantom")
    target = screen.ready().page.get_by_role("combobox", name="Explain")
    expect(target).to_have_value("Osteoporosis")
    page.get_by_role("textbox", name="Age").fill("45")
    page.keyboard.press("Enter")
    expect(target).to_have_value("Low bone density")


def test_a_map_lies_on_its_box_and_fades_in_the_browser(screen, page):
    screen.press("Open the phantom")
    screen.ready().press("1:1, full resolution")
    plain = screen.shot()
    screen.tab("Feature map")
    expect(page.get_by_label("Opacity")).to_be_visible()
    settle(page)
    changed = (screen.shot() != plain).any(axis=2)
    patella = np.mean(find_knee(phantom().image).poles, axis=0)
    column, row = (np.divide(changed.shape[::-1], 2) + patella - screen.roi).round().astype(int)
    for line, middle in ((changed[row], column), (changed[:, column], row)):
        ends = np.flatnonzero(line)[[0, -1]] - middle
        assert ends == pytest.approx([-130, 130], abs=2)  # 13 cells of 3 mm, over the patella
    page.get_by_label("Opacity").fill("0")
    assert np.array_equal(screen.shot()[row], plain[row])
    screen.tab("Patellar texture")
    expect(page.get_by_label("Opacity")).to_be_hidden()


def test_pixels_that_were_dropped_on_the_way_are_sent_again(page, server):
    dropped = []

    def relay(browser_side):
        def forward(message):
            if len(message) > 1100 * 900 * 2 and not dropped:
                dropped.append(message)
            else:
                browser_side.send(message)

        browser_side.connect_to_server().on_message(forward)

    page.route_web_socket("**/stream", relay)
    screen = Screen(page, server)
    page.locator("input[type=file]").set_input_files(upload_of(card()))
    expect(screen.canvas).to_have_attribute("aria-busy", "true")
    settle(page)
    screen.canvas.click()
    assert screen.ready().find(191)[1] > (20, 20)
    assert dropped


def test_a_rerun_during_the_run_that_takes_an_upload_does_no_harm(page, server):
    requests, repeated = [], []

    def relay(browser_side):
        server_side = browser_side.connect_to_server()

        def forward(message):
            if b"radiograph_viewer" in message and not repeated:
                repeated.append(server_side.send(requests[-1]))  # as any click would
            browser_side.send(message)

        server_side.on_message(forward)
        browser_side.on_message(lambda m: requests.append(m) or server_side.send(m))

    page.route_web_socket("**/stream", relay)
    knee = dicom_file(phantom(spacing_mm=0.3).image.pixels, PixelSpacing=[0.3, 0.3])
    expect(Screen(page, server).upload(knee).readout).to_contain_text("Research readout")
    assert repeated


def test_under_a_url_prefix_the_pixels_come_once_and_a_new_film_clears_the_roi(page):
    with serve(env={"STREAMLIT_SERVER_BASE_URL_PATH": "clinic/bone"}) as (url, _):
        screen = Screen(page, f"{url}/clinic/bone").upload(card())
        page.mouse.click(*screen.find(191)[0] + 80)
        settle(page)
        roi = screen.roi
        page.get_by_role("link", name="Models").click()
        expect(screen.canvas).to_have_count(0)
        page.get_by_role("link", name="Radiograph").click()
        assert screen.ready().roi == roi
        assert sum(size > 1100 * 900 * 2 for size in screen.received) == 1
        assert screen.upload(card(), "another").roi == ()
