import io
import json
import zipfile
from functools import cache

import cv2
import numpy as np
import pytest

from benchmarks.inputs import dicom_file
from bonecore import load_model, patellar_radiomics
from bonecore.assessment.case import Case
from bonecore.clinical.wording import percent
from bonecore.imaging.finder import Finding
from bonecore.imaging.phantom import phantom
from bonecore.imaging.radiograph import Point
from components.radiograph import light_box, readouts

HER = {"PatientID": "A1", "PatientAge": "071Y", "PatientSex": "F", "PatientWeight": 52}
HIM = {"PatientID": "B2", "PatientAge": "058Y", "PatientSex": "M", "PatientWeight": 90}

knee = cache(phantom)


def dicom(**tags):
    return dicom_file(knee().image.pixels, PixelSpacing=[0.15, 0.15], **tags)


def png(pixels):
    return cv2.imencode(".png", pixels)[1].tobytes()


class Radiograph:
    """The page, as its user meets it."""

    def __init__(self, app):
        self.app = app

    def run(self, tab=None):
        if tab:
            self.app.session_state["film_tab"] = tab
        self.app.run()
        assert not self.app.exception
        return self

    def upload(self, **files):
        self.app.file_uploader[0].set_value([(name, data, "") for name, data in files.items()])
        return self.run()

    def click(self, label):
        next(button for button in self.app.button if button.label == label).click()
        return self.run()

    def field(self, label):
        return next(f for f in self.app.text_input if label in f.label.replace("\\", ""))

    def type(self, label, text):
        self.field(label).set_value(text)
        return self.run()

    def move_roi(self, x, y, tab=None):
        self.viewer.roi, self.viewer.placed_by_user = Point(x, y), True
        return self.run(tab)

    @property
    def case(self):
        return self.app.session_state["tab"].case

    @property
    def viewer(self):
        return self.app.session_state["tab"].extras["light_box"].film.viewer

    @property
    def text(self):
        app = self.app
        parts = [e.value for e in (*app.markdown, *app.caption, *app.error, *app.warning)]
        parts += [e.value for e in app.subheader] + [e.proto.body for e in app.main.get("html")]
        return " ".join(parts).replace("\\", "").replace("\u2060", "")

    @property
    def charts(self):
        specs = (json.loads(chart.proto.spec) for chart in self.app.get("plotly_chart"))
        return {spec["layout"]["title"]["text"]: spec["data"] for spec in specs}


@pytest.fixture
def film(open_page):
    return Radiograph(open_page("radiograph"))


def test_the_empty_page_offers_an_upload_and_the_phantom(film):
    assert "DICOM, PNG, JPEG" in film.text
    assert [button.label for button in film.app.button] == ["Open the phantom"]
    assert "Research readout" not in film.text


def test_one_click_gives_the_estimate_and_a_readout_that_is_not_counted(film):
    film.click("Open the phantom")
    assert np.hypot(*np.subtract(film.case.roi, knee().roi)) * 0.15 < 4
    for words in ("Simulated patient", "cannot change the estimate", "Research readout"):
        assert words in film.text
    risk = load_model().predict(film.case.table()).p_osteoporosis[0]
    assert f"<b>{percent(risk)}</b> <span>Osteoporosis" in film.text


def test_the_waterfall_ends_at_the_apis_probability_for_any_class(film):
    film.upload(knee=dicom(**HER))
    features = patellar_radiomics(knee().image, film.case.roi)
    expected = load_model("patella-radiomics").predict(Case(features).table()).iloc[0]
    for target in ("osteoporosis", "normal"):
        film.app.selectbox(key="texture_target").select(target)
        (trace,) = film.run().charts[f"What moves the chance of {target} (SHAP)"]
        assert sum(trace["x"]) == pytest.approx(expected[f"p_{target}"])
    film.app.segmented_control(key="texture_method").set_value("LIME")
    assert list(film.run().charts) == ["What matters for normal nearby (LIME)"]


def test_each_tab_shows_its_detail(film):
    film.click("Open the phantom")
    assert "knee-dtct" not in film.text
    assert "of knee-dtct" in film.run("Whole knee").text
    assert len(film.run("Reliability").charts) == 2
    assert "The colour at each point" in film.run("Feature map").text
    table = film.run("930 features").app.dataframe[0].value
    shown = dict(zip(table["PyRadiomics name"], table["Value"], strict=True))
    assert shown == patellar_radiomics(knee().image, film.case.roi)


def test_moving_the_roi_does_not_run_the_network_again(film, monkeypatch):
    runs, real = [], readouts.network_readout
    monkeypatch.setattr(readouts, "network_readout", lambda *a: runs.append(1) or real(*a))
    film.click("Open the phantom").run("Whole knee").move_roi(260, 770, "Whole knee")
    assert "of knee-dtct" in film.text
    assert len(runs) == 1


def test_a_file_with_no_scale_asks_for_one_and_names_its_source(film):
    film.upload(knee=png(knee().image.pixels))
    assert "no scale" in film.text
    assert "cannot change the estimate" in film.text
    assert "Research readout" not in film.text
    for typed, message in (("150", "150 mm is outside"), ("fine", '"fine" is not a number')):
        assert message in film.type("Pixel spacing", typed).text
        assert film.field("Pixel spacing").value == typed
    assert "0.15 mm a pixel (user calibration)" in film.type("Pixel spacing", "0,15").text
    assert "Research readout" in film.text
    assert film.case.film.spacing_mm == (0.15, 0.15)


def test_a_typed_scale_keeps_the_pixels_shape_and_can_be_undone(film):
    film.upload(knee=dicom_file(knee().image.pixels[::2], PixelSpacing=[0.3, 0.15]))
    assert film.type("Pixel spacing", "0.1").case.film.spacing_mm == (0.2, 0.1)
    assert film.click("Back to 0.3 × 0.15 mm").case.film.spacing_mm == (0.3, 0.15)
    assert "user calibration" not in film.text


def test_the_feature_map_reaches_both_poles(film, monkeypatch):
    film.upload(knee=dicom())
    edges = []
    monkeypatch.setattr(film.viewer, "overlay", lambda name, values, box: edges.extend(box))
    film.run("Feature map")
    _, top, _, bottom = edges
    upper, lower = knee().poles
    assert max(top - upper.y, lower.y - bottom) * 0.15 < 4


def test_a_negative_is_measured_with_the_bone_bright(film):
    pixels = (knee().image.pixels >> 4).astype(np.uint8)
    assert "was a negative" in film.upload(knee=png(~pixels)).text
    assert np.array_equal(film.case.film.pixels, pixels)


def test_an_unsure_placement_says_so_until_it_is_accepted(film, monkeypatch):
    unsure = Finding("lateral", knee().patella, knee().poles, knee().roi, sure=False)
    monkeypatch.setattr(light_box, "find_knee", lambda image: unsure)
    assert "placement is unsure" in film.upload(knee=dicom()).text
    assert "Research readout" in film.text
    assert "placement is unsure" not in film.click("Accept").text


def test_a_knee_with_no_patella_waits_for_a_click(film, monkeypatch):
    monkeypatch.setattr(light_box, "find_knee", lambda image: Finding("lateral"))
    film.upload(knee=dicom())
    for words in ("no whole patella", "cannot change the estimate", "Click the patella"):
        assert words in film.text
    assert "Research readout" in film.move_roi(*knee().roi).text


def test_what_is_not_a_knee_gets_no_prediction(film):
    noise = np.random.default_rng(0).integers(0, 4096, (600, 600), np.uint16)
    film.upload(noise=dicom_file(noise, PixelSpacing=[0.15, 0.15])).move_roi(300, 300)
    assert "No knee was found" in film.text
    assert "eadout" not in film.text
    assert film.case.roi is None


@pytest.mark.parametrize(
    ("roi", "message"), [((5, 700), "falls outside the image"), ((100, 100), "off the bone")]
)
def test_a_misplaced_roi_gets_a_message_and_no_readout(film, roi, message):
    film.upload(knee=dicom(**HER)).move_roi(*roi)
    assert message in film.text
    assert "Research readout" not in film.text
    assert (film.viewer.roi, film.case.roi) == (roi, None)
    assert "Research readout" in film.click("Propose again").text


def test_bad_input_gets_a_message_and_what_was_entered_stays(film):
    film.upload(knee=dicom(**HER)).type("Weight", "720")
    assert "720 kg is outside" in film.text
    assert "Research readout" in film.type("Age", "old").text
    film.upload(cut=dicom(**HIM)[:5000])
    assert "truncated" in film.text
    assert "Still open: knee." in film.text
    assert (film.field("Weight").value, film.case.identifier) == ("720", "A1")


def test_a_header_fills_in_only_what_was_not_entered(film):
    film.app.session_state["tab"].case = Case({"weight_kg": 55.0, "smoker": 1.0})
    film.upload(knee=dicom(**HER))
    assert film.case.values == {"weight_kg": 55, "smoker": 1, "age": 71, "sex": "female"}
    assert (film.field("Age").value, film.field("Weight").value) == ("71", "55")


@pytest.mark.parametrize(
    ("answer", "age", "film_id"),
    [("A new patient", 58, "B2"), ("The same patient", 71, "B2"), ("Close the film", 71, "A1")],
)
def test_another_patients_film_waits_for_the_user(film, answer, age, film_id):
    film.upload(hers=dicom(**HER)).type("Height", "158").upload(his=dicom(**HIM))
    assert "The film's patient id is B2, and this patient's is A1." in film.text
    assert "bc-probabilities" not in film.text
    assert film.case.film.subject.identifier == "A1"
    film.click(answer)
    assert "Research readout" in film.text
    assert (film.case.values["age"], film.case.film.subject.identifier) == (age, film_id)
    assert ("height_cm" in film.case.values) == (answer != "A new patient")


def test_editing_the_patient_into_someone_else_asks_again(film):
    assert "Whose film is this?" in film.upload(hers=dicom(**HER)).type("Age", "45").text


def test_a_zip_gives_a_picker_and_each_film_brings_its_own_patient(film):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("1/IM1", dicom(ViewPosition="AP", **HIM))
        archive.writestr("2/IM1", dicom(ViewPosition="LL", **HER))
    film.upload(pacs=file.getvalue()).move_roi(260, 770)
    assert film.case.identifier == "A1"
    film.app.selectbox[0].set_value(0)
    assert (film.run().case.identifier, film.case.values["sex"]) == ("B2", "male")
    assert "proposed automatically" in film.text
    assert film.case.roi != (260, 770)


def test_a_saved_case_brings_its_film_and_roi(film):
    film.app.session_state["tab"].case = Case(
        film=knee().image, roi=Point(260, 770), simulated=True
    )
    assert "the ROI at 260, 770" in film.run().text
    assert film.click("Close").case.film is None
