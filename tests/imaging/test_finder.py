import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from math import dist

import cv2
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.datasets import load_sample_image

from bonecore.imaging.finder import Finding, find_knee
from bonecore.imaging.finder.geometry import Knee, Window
from bonecore.imaging.finder.search import Thumbnail
from bonecore.imaging.phantom import phantom
from bonecore.imaging.radiograph import Radiograph, Spacing
from bonecore.imaging.reading import read_radiograph
from bonecore.studies.finder.films import frontal_points, lateral_points

MM = 0.15


@pytest.fixture(scope="module")
def knee():
    return phantom()


def test_the_phantom_is_lateral_with_its_poles_and_roi_in_place(knee):
    found = find_knee(knee.image)
    assert (found.view, found.sure, found.inverted) == ("lateral", True, False)
    assert dist(found.patella, knee.patella) * MM < 3
    assert dist(found.roi, knee.roi) * MM < 3
    assert max(map(dist, found.poles, knee.poles, strict=True)) * MM < 6


def test_the_roi_lies_where_the_middle_and_lower_thirds_meet(knee):
    found = find_knee(knee.image)
    upper, lower = np.array(found.poles)
    assert found.roi == pytest.approx((upper + 2 * lower) / 3, abs=0.2)


@settings(max_examples=12)
@given(
    quarters=st.sampled_from([0, 1, 3]),
    mirror=st.booleans(),
    negative=st.booleans(),
    zoom=st.floats(0.25, 1.3),
    border=st.integers(0, 500),
)
def test_side_turn_polarity_zoom_and_border_do_not_matter(
    knee, quarters, mirror, negative, zoom, border
):
    def stored(picture):
        picture = np.rot90(np.pad(picture, border), quarters)
        picture = picture[:, ::-1] if mirror else picture
        return cv2.resize(picture, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)

    marker = np.zeros_like(knee.image.pixels)
    marker[int(knee.patella.y), int(knee.patella.x)] = 60_000
    pixels = stored(knee.image.pixels)
    found = find_knee(Radiograph(4095 - pixels if negative else pixels))
    assert (found.view, found.inverted) == ("lateral", negative)
    assert dist(found.patella, cv2.minMaxLoc(stored(marker))[3]) * MM / zoom < 4


def test_the_box_is_a_square_of_the_same_anatomy_at_any_zoom(knee):
    box = find_knee(knee.image).knee_box
    small = find_knee(Radiograph(cv2.pyrDown(np.pad(knee.image.pixels, (0, 900))))).knee_box
    assert box.right - box.left == pytest.approx(box.bottom - box.top, abs=2)
    assert 120 < (box.right - box.left) * MM < 175
    assert 2 * np.array(small) == pytest.approx(box, abs=8 / MM)


def test_pixels_that_are_not_square_are_allowed_for(knee):
    found = find_knee(Radiograph(knee.image.pixels[::2], Spacing(2 * MM, MM)))
    assert dist((found.patella.x, 2 * found.patella.y), knee.patella) * MM < 3


def test_a_patella_cut_by_the_edge_is_never_sure(knee):
    assert not find_knee(Radiograph(knee.image.pixels[:, int(knee.patella.x) :])).sure


@pytest.mark.parametrize(
    "pixels",
    [
        np.zeros((900, 700), np.uint8),
        np.full((1, 1), 7, np.int32),
        np.arange(5000.0).reshape(1, -1),
        np.random.default_rng(0).integers(-1000, 3000, (800, 800), np.int16),
        load_sample_image("china.jpg")[..., 1],
        load_sample_image("flower.jpg")[..., 1],
    ],
    ids=["blank", "one pixel", "one row", "noise", "building", "flower"],
)
def test_a_picture_with_no_knee_gets_no_points(pixels):
    assert find_knee(Radiograph(pixels)) == Finding("other", sure=True)


def test_threads_do_not_mix_their_films(knee):
    images = [knee.image, Radiograph(knee.image.pixels[:, ::-1])] * 3
    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(find_knee, images)) == [*map(find_knee, images[:2])] * 3


def test_it_needs_no_deep_learning_framework():
    script = (
        "import sys, numpy; from bonecore.imaging import finder, radiograph;"
        "finder.find_knee(radiograph.Radiograph(numpy.eye(99)));"
        "sys.exit(bool({'tensorflow', 'torch', 'keras'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def brightness_centre(picture):
    moments = cv2.moments(picture)
    return complex(moments["m10"], moments["m01"]) / moments["m00"]


@given(zoom=st.floats(0.5, 5), angle=st.floats(-3.2, 3.2))
def test_a_window_moves_landmarks_as_it_moves_pixels(zoom, angle):
    picture = cv2.circle(np.zeros((400, 400), np.float32), (210, 195), 12, 1, -1)
    window = Window.around(200 + 200j, zoom * np.exp(1j * angle))
    seen = window.enter(Knee("lateral", 210 + 195j, 0, 30j))
    assert abs(brightness_centre(window.cut(picture)) - seen.patella) < 0.15
    assert abs(window.leave(seen).patella - (210 + 195j)) < 1e-6


@pytest.mark.parametrize("shape", [(500, 400), (1501, 997), (2880, 2304), (1994, 4130)])
def test_a_thumbnail_keeps_pixel_centres_on_whole_numbers(shape):
    film = Thumbnail(Radiograph(cv2.circle(np.zeros(shape, np.uint8), (201, 250), 150, 255, -1)))
    assert dist(film.to_film(brightness_centre(film.pixels)), (201, 250)) < 0.4


def test_held_out_lateral_films_meet_the_target(public_data):
    folder = public_data / "knee-lateral"
    films = pd.read_csv(folder / "patella-points.csv").merge(
        lateral_points().query("held_out == 1")
    )
    errors = [
        dist(find_knee(read_radiograph(folder / file)).patella, (x, y)) * MM
        for file, x, y in films[["file", "patella_x", "patella_y"]].to_numpy()
    ]
    assert len(errors) == 12
    assert np.median(errors) <= 2.5
    assert sorted(errors)[10] <= 6


def test_held_out_frontal_films_are_placed_on_a_patella(public_data):
    points = frontal_points(public_data).query("held_out")
    for file in points.groupby(["scanner", "knees"])["file"].first():
        found = find_knee(read_radiograph(public_data / "knee-frontal" / file))
        knees = points[points["file"] == file].itertuples()
        assert (found.view, found.poles, found.roi) == ("frontal", None, found.patella)
        assert min(dist(found.patella, (k.x, k.y)) * k.spacing_mm for k in knees) < 7.5


@pytest.mark.parametrize(
    "file",
    [
        "dicom/CR-ModalitySequenceLUT.dcm",
        "dicom/RG2_JPLY.dcm",
        "dicom/dx_image.dcm",
        "dicom/vlut_04.dcm",
        "knee-lateral/other-views/IMG0000072.jpg",
    ],
)
def test_other_radiographs_are_not_knees(public_data, file):
    assert find_knee(read_radiograph(public_data / file)).view == "other"


def test_a_real_film_with_its_patella_cut_off_is_lateral_but_unsure(public_data):
    found = find_knee(read_radiograph(public_data / "knee-lateral/fullres/IMG0000022.jpg"))
    assert (found.view, found.sure) == ("lateral", False)


@pytest.mark.parametrize("mirror", [False, True])
def test_a_whole_knee_is_preferred_to_one_cut_by_the_edge(knee, mirror):
    pixels = knee.image.pixels
    both = np.hstack([pixels, pixels[:, : int(knee.patella.x) + 420]])
    x, y = find_knee(Radiograph(both[:, ::-1] if mirror else both)).patella
    assert dist((both.shape[1] - 1 - x if mirror else x, y), knee.patella) * MM < 3


def test_a_film_with_both_views_is_read_as_frontal_but_unsure(public_data):
    found = find_knee(read_radiograph(public_data / "knee-lateral/other-views/IMG0000001.jpg"))
    assert (found.view, found.sure) == ("frontal", False)
