"""Saving and loading bundles, and the ones that ship with BoneCore."""

from functools import cache
from pathlib import Path

from bonecore.bundles.model import Model
from bonecore.errors import InputError
from bonecore.saving import write_whole
from bonecore.storage import Limits, pack, unpack

FORMAT_VERSION = 1
SUFFIX = ".bonecore"
# The widest study has 2,000 categories of 12 levels. A forest to fill in each level takes 144,000
# parts and 600 MB. A bundle of up to 2**30 bytes is valid in format 1, and must stay so.
LIMITS = Limits("bundle", megabytes=1100, text_megabytes=50, members=150_000)
DEFAULT_MODEL = "bone-status"
SHIPPED = Path(__file__).with_name("shipped")


def shipped_names() -> list[str]:
    return sorted(path.stem for path in SHIPPED.glob(f"*{SUFFIX}"))


def load_model(name_or_path: str | Path = DEFAULT_MODEL) -> Model:
    """A shipped model by its name, or any bundle by its path."""
    if name_or_path in shipped_names():
        return _shipped(str(name_or_path))
    path = Path(name_or_path)
    if not path.is_file():
        raise InputError(
            f'"{name_or_path}" is neither a bundle file nor a shipped model '
            f"({', '.join(shipped_names())})."
        )
    return read_bundle(LIMITS.read(path), path.name)


def is_shipped(model: Model) -> bool:
    """A name alone does not tell, since anyone's bundle can have any name."""
    return model.name in shipped_names() and model is _shipped(model.name)


def read_bundle(data: bytes, name: str) -> Model:
    from bonecore.bundles.soundness import is_sound

    return unpack(data, Model, version=FORMAT_VERSION, name=name, limits=LIMITS, whole=is_sound)


def bundle_bytes(model: Model) -> bytes:
    return pack(model, version=FORMAT_VERSION, limits=LIMITS)


def save_model(model: Model, path: Path) -> None:
    write_whole(path, bundle_bytes(model))


@cache
def _shipped(name: str) -> Model:
    """The tests try these, so that listing them need not load every model's library."""
    data = (SHIPPED / f"{name}{SUFFIX}").read_bytes()
    return unpack(data, Model, version=FORMAT_VERSION, name=name)
