"""The 930 features against stock PyRadiomics: one 2304 × 2880 film, and a folder of films."""

import csv
from collections.abc import Iterator

from joblib import Parallel, delayed

from benchmarks.harness import Comparison, each, in_fresh_process, peak_megabytes, seconds
from benchmarks.inputs import CENTER, FILM, LATERAL, SPACING_MM
from bonecore.imaging.batch import Request, measure_films
from bonecore.imaging.films import list_films
from bonecore.imaging.radiograph import Point
from bonecore.imaging.radiomics import patellar_radiomics
from bonecore.imaging.reading import read_radiograph

FOLDER_FILMS = 12
PEER = "PyRadiomics"


def run() -> Iterator[object]:
    return each(_one_film, _folder)


def _one_film() -> Iterator[Comparison]:
    image = read_radiograph(FILM, SPACING_MM)
    yield Comparison(
        "930 features, 2304 × 2880 film",
        seconds(lambda: patellar_radiomics(image, CENTER), 11),
        seconds(lambda: patellar_radiomics(image, CENTER, engine="pyradiomics"), 3),
        PEER,
        limit=1 / 30,
    )
    ours, peer = (in_fresh_process(_peak, engine) for engine in ("bonecore", "pyradiomics"))
    yield Comparison("The same, peak memory of the process", ours, peer, PEER, 1 / 2, "MB")


def _peak(engine: str) -> float:
    patellar_radiomics(read_radiograph(FILM, SPACING_MM), CENTER, engine=engine)
    return peak_megabytes()


def _folder() -> Iterator[Comparison]:
    """Both sides work on two films at once. PyRadiomics is given the ROIs and the decoded films."""
    with (LATERAL / "patella-points.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["patella_x"]][:FOLDER_FILMS]
    paths = [LATERAL / row["file"] for row in rows]
    images = [read_radiograph(path, SPACING_MM) for path in paths]
    centers = [Point(float(row["patella_x"]), float(row["patella_y"])) for row in rows]

    def ours() -> int:
        requests = [Request(film, spacing_mm=SPACING_MM) for film in list_films(paths)]
        return sum(bool(row.features) for row in measure_films(requests, jobs=2))

    def peer() -> None:
        stock = delayed(patellar_radiomics)
        Parallel(2)(
            stock(*pair, engine="pyradiomics") for pair in zip(images, centers, strict=True)
        )

    what = f"{FOLDER_FILMS} films ({ours()} placed), decoding and placement included"
    yield Comparison(what, seconds(ours, 3), seconds(peer, 1), f"{PEER}, given the ROIs", 1 / 10)
