"""BoneCore: bone status from clinical variables and knee radiographs, with its evidence."""

from importlib import import_module
from typing import Any

__version__ = "0.2.0"

# Resolved on first use, so that a command pays only for the libraries it needs.
_PUBLIC = {
    "InputError": "bonecore.errors",
    "load_model": "bonecore.bundles.store",
    "on_cluster": "bonecore.cluster",
    "patellar_radiomics": "bonecore.imaging.radiomics",
    "read_radiograph": "bonecore.imaging.reading",
    "read_table": "bonecore.cohorts.tables",
}
__all__ = sorted(_PUBLIC)


def __getattr__(name: str) -> Any:
    if name not in _PUBLIC:
        raise AttributeError(f"module 'bonecore' has no attribute {name!r}")
    return getattr(import_module(_PUBLIC[name]), name)
