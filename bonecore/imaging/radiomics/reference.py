"""Stock PyRadiomics with the patellar paper's settings, as a file and as a second engine."""

import json
import logging
from importlib.util import find_spec

from bonecore.errors import InputError
from bonecore.imaging.radiograph import Radiograph
from bonecore.imaging.radiomics.names import (
    BIN_COUNT,
    FAMILIES,
    FEATURE_NAMES,
    LOG_SIGMAS_MM,
    WAVELET,
)
from bonecore.imaging.roi import circular_roi, required_spacing

_SETTINGS: dict[str, dict[str, object]] = {
    "setting": {"normalize": True, "normalizeScale": 1, "binCount": BIN_COUNT},
    "imageType": {
        "Original": {},
        "LoG": {"sigma": list(LOG_SIGMAS_MM.values())},
        "Wavelet": {"wavelet": WAVELET, "level": 1},
    },
    "featureClass": {family: [] for family in FAMILIES},
}


def parameter_file() -> str:
    """The settings in PyRadiomics' YAML."""
    lines = [
        "# PyRadiomics settings for the 930 patellar features.",
        "# Give it a true 2-D image: on a one-slice volume it leaves out the LoG filters.",
    ]
    for section, entries in _SETTINGS.items():
        lines += [f"{section}:", *(f"  {key}: {json.dumps(v)}" for key, v in entries.items())]
    return "\n".join(lines) + "\n"


def require_pyradiomics() -> None:
    if find_spec("radiomics") is None:
        raise InputError(
            "PyRadiomics is not installed. The default engine gives the same values; to compare, "
            "install it as docs/reference/radiographs.md describes."
        )


def stock_features(image: Radiograph, center: tuple[float, float]) -> dict[str, float]:
    require_pyradiomics()
    import radiomics.featureextractor
    import SimpleITK as sitk

    logging.getLogger("radiomics").setLevel(logging.ERROR)  # it remarks on SumAverage ten times
    mask = circular_roi(image, center).mask(image)
    pair = [sitk.GetImageFromArray(array) for array in (image.pixels, mask)]
    for each in pair:
        each.SetSpacing(required_spacing(image)[::-1])
    values = radiomics.featureextractor.RadiomicsFeatureExtractor(_SETTINGS).execute(*pair)
    return {name: float(values[name]) for name in FEATURE_NAMES}
