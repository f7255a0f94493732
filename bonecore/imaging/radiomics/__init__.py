"""The patellar paper's 930 features, equal to PyRadiomics'.

`engine.features_at` gives chosen features at several centres, `maps.feature_map` a map of one,
and `reference.parameter_file` the settings for PyRadiomics. Importing this package for the names
alone loads no numerical library.
"""

from typing import TYPE_CHECKING

from bonecore.errors import InputError
from bonecore.imaging.radiomics.names import FEATURE_NAMES, describe_feature

if TYPE_CHECKING:
    from bonecore.imaging.radiograph import Radiograph

__all__ = ["ENGINES", "FEATURE_NAMES", "describe_feature", "patellar_radiomics"]

ENGINES = ("bonecore", "pyradiomics")


def patellar_radiomics(
    image: Radiograph, center: tuple[float, float], *, engine: str = "bonecore"
) -> dict[str, float]:
    """The 930 features of the 15 mm circle at `center`, (x, y) in the file's own pixels."""
    if engine == "bonecore":
        from bonecore.imaging.radiomics.engine import features_at

        return features_at(image, [center])[0]
    if engine == "pyradiomics":
        from bonecore.imaging.radiomics.reference import stock_features

        return stock_features(image, center)
    raise InputError(f'There is no engine "{engine}". Choose {" or ".join(ENGINES)}.')
