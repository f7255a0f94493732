import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import msgspec
import numpy as np
import pandas as pd
import pytest

from bonecore import load_model, patellar_radiomics
from bonecore.assessment import film
from bonecore.assessment.texture_reference import FeaturePosition
from bonecore.bundles.build import table_model
from bonecore.clinical.catalogue import CATALOGUE
from bonecore.clinical.variable import Variable
from bonecore.errors import InputError
from bonecore.imaging.phantom import phantom
from bonecore.imaging.radiograph import Radiograph, Spacing
from bonecore.models.fcbf_naive_bayes import FcbfNaiveBayes
from bonecore.studies.recipes._lateral_reference import lateral_reference
from bonecore.validation.results import Interval

CONTRAST = "original_glcm_Contrast"


@pytest.fixture(scope="module")
def knee():
    return phantom(0, -1.5)


@pytest.fixture(scope="module")
def features(knee):
    return patellar_radiomics(knee.image, knee.roi)


@pytest.fixture
def texture():
    return load_model("patella-radiomics")


@pytest.fixture
def network():
    return load_model("knee-dtct")


def earned(**ranges):
    """The card of a hospital's own model: lateral films, DXA, and good figures."""
    card = load_model("bone-status").card
    gain = Interval(0.05, 0.02, 0.08)
    return replace(card, name="ours", view="lateral", gain_over_clinical=gain, ranges=ranges)


@pytest.fixture(scope="module")
def ours(features):
    """Texture and age."""
    rng = np.random.default_rng(0)
    X = pd.DataFrame({CONTRAST: rng.uniform(0, 2, 90) * features[CONTRAST], "age": range(20, 110)})
    fitted = FcbfNaiveBayes(required=["age"]).fit(X, np.repeat([0, 1, 2], 30))
    variables = [Variable(CONTRAST, "Contrast"), CATALOGUE["age"]]
    return table_model(earned(), fitted.predictor_, X, variables, required=list(X), explained=5)


def test_bundles_are_told_apart_by_what_they_read(texture, network, ours, knee):
    models = (texture, ours, network, load_model("bone-status"))
    assert [film.kind_of(model) for model in models] == ["texture", "texture", "network", None]
    with pytest.raises(InputError, match="does not read whole films"):
        film.network_readout(texture, knee.image)
    with pytest.raises(InputError, match="does not read the patella's texture"):
        film.shift_sensitivity(network, knee.image, knee.roi)


@pytest.mark.parametrize(
    ("view", "why"),
    [
        ("lateral", "learned from lateral"),
        ("frontal", "not known to come from DXA"),
        ("other", "No knee"),
    ],
)
def test_no_shipped_model_lets_a_film_change_the_estimate(texture, network, view, why):
    found = film.outlook([texture, network], view)
    assert not found.counts
    assert why in found.summary


def test_a_hospitals_own_model_counts_for_its_view_alone(texture, ours):
    assert film.outlook([texture, ours], "lateral").counts
    assert not film.outlook([texture, ours], "frontal").counts


def test_the_waterfall_ends_at_the_probability_and_speaks_plainly(texture, features):
    readout = film.texture_readout(texture, features, "lateral")
    assert "frontal films, and this one is lateral" in readout.evidence.summary
    assert sum(readout.probabilities.values()) == pytest.approx(1)
    for name, probability in readout.probabilities.items():
        assert readout.shap.of(0, name).probability == pytest.approx(probability)
    bars = readout.lime("normal").bars
    assert len(bars) == 10
    assert not any("_" in bar.condition for bar in bars)


def test_clinical_inputs_come_from_the_patient(ours, features):
    young, old = (
        film.texture_readout(ours, features, "lateral", pd.DataFrame({"age": [age]}))
        for age in (30, 100)
    )
    assert old.evidence.validated
    assert old.probabilities["osteoporosis"] > 0.5 > young.probabilities["osteoporosis"]
    with pytest.raises(InputError, match="Age is missing"):
        film.texture_readout(ours, features, "lateral")


def test_a_texture_unlike_any_it_learned_from_does_not_count(ours, features):
    odd = {CONTRAST: 10 * features[CONTRAST]}
    readout = film.texture_readout(ours, odd, "lateral", pd.DataFrame({"age": [70]}))
    assert "outside the population" in readout.evidence.summary


def test_a_network_counts_only_for_the_ages_on_its_card(network, knee):
    model = msgspec.structs.replace(network, card=earned(age=(50, 90)))
    readouts = (
        film.network_readout(model, knee.image, pd.DataFrame({"age": [a]})) for a in (70, 30)
    )
    assert [readout.evidence.validated for readout in readouts] == [True, False]


def test_what_is_not_a_knee_gets_no_prediction(texture, network, features):
    with pytest.raises(InputError, match="No knee"):
        film.texture_readout(texture, features, "other")
    with pytest.raises(InputError, match="No knee"):
        film.network_readout(network, Radiograph(np.zeros((400, 400), np.uint8)))


def test_each_shift_gives_what_moving_the_roi_there_would(texture, knee):
    image = replace(knee.image, spacing_mm=Spacing(row=0.2, column=0.125))
    found = film.shift_sensitivity(texture, image, knee.roi)
    assert sorted(np.hypot(*found.shifts_mm.T)) == [0] + [1] * 4 + [2] * 4
    for shift, pixels in {(0, 0): (0, 0), (2, 0): (16, 0), (0, -1): (0, -5)}.items():
        moved = patellar_radiomics(image, np.add(knee.roi, pixels))
        expected = film.texture_readout(texture, moved, "lateral").probabilities
        row = found.shifts_mm.tolist().index(list(shift))
        assert found.probabilities[row] == pytest.approx(list(expected.values()))


def test_shifts_off_the_film_are_passed_over_but_an_roi_off_it_is_refused(texture, knee):
    at_edge = film.shift_sensitivity(texture, knee.image, (51, knee.roi.y))
    assert len(at_edge.shifts_mm) == 7
    with pytest.raises(InputError, match="outside the image"):
        film.shift_sensitivity(texture, knee.image, (45, knee.roi.y))


def test_the_shift_summary_gives_the_span_and_any_change_of_state():
    found = film.ShiftSensitivity(("a", "b"), np.zeros((2, 2)), np.array([[0.7, 0.3], [0.4, 0.6]]))
    assert "b between 30% and 60%, and the likeliest state changes" in found.summary()


@pytest.mark.parametrize(
    ("value", "quantiles", "percentile"),
    [
        (2.5, (1, 2, 3, 4, 5), 37.5),
        (0, (1, 2, 3, 4, 5), 5),
        (9, (1, 2, 3, 4, 5), 95),
        (3, (3, 3, 3, 3, 3), 50),
    ],
)
def test_a_value_is_placed_between_the_reference_percentiles(value, quantiles, percentile):
    position = FeaturePosition(CONTRAST, value, quantiles)
    assert position.percentile == percentile
    assert position.typical == (5 < percentile < 95)


def test_the_shipped_reference_is_what_the_public_laterals_give(public_data, ours, features):
    rebuilt, position = lateral_reference(public_data), film.texture_position(ours, features)
    assert position.knees == rebuilt.knees == 33 - 6 - 2  # less second films and metal
    expected = rebuilt.quantiles[rebuilt.names.index(CONTRAST)]
    assert position.features[0].quantiles == pytest.approx(expected, rel=0.05)


def test_the_heatmaps_cover_the_knee_and_threads_get_the_same_answer(network, knee):
    images = [knee.image, replace(knee.image, pixels=knee.image.pixels[:, ::-1])]
    alone = [film.network_readout(network, image) for image in images]
    left, top, right, bottom = alone[0].heatmaps["osteoporosis"].box
    assert left < knee.patella.x < right
    assert top < knee.patella.y < bottom
    with ThreadPoolExecutor(4) as pool:
        together = pool.map(lambda image: film.network_readout(network, image), images * 2)
    for one, other in zip(alone * 2, together, strict=True):
        assert other.probabilities == pytest.approx(one.probabilities)
        assert other.heatmaps["normal"].heat == pytest.approx(one.heatmaps["normal"].heat, abs=1e-4)


def test_a_prediction_never_imports_tensorflow():
    script = (
        "import sys, bonecore; from bonecore.assessment import film;"
        "from bonecore.imaging.phantom import phantom;"
        "film.network_readout(bonecore.load_model('knee-dtct'), phantom(0, -1).image);"
        "sys.exit('tensorflow' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
