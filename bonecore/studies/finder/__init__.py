"""The recipe for the patella finder's shipped network."""

import sys
from importlib.util import find_spec
from pathlib import Path

from bonecore.errors import InputError

_STEPS = 13_000


def rebuild(data: Path, output: Path | None = None) -> None:
    """Train on the public films in `data`, write the ONNX file and print its held-out figures.

    `output` is the file to write, by default the shipped one.
    """
    for folder in ("knee-lateral", "knee-frontal", "dicom"):
        if not (data / folder).is_dir():
            raise InputError(f'{data} has no "{folder}" folder. Is it the public data\'s folder?')
    if not all(map(find_spec, ("torch", "onnx", "safetensors", "huggingface_hub"))):
        raise InputError(
            'Training the finder needs PyTorch. In a clone, run: pip install ".[finder]"'
        )

    from bonecore.imaging.finder.network import WEIGHTS
    from bonecore.studies.finder.evaluation import evaluate
    from bonecore.studies.finder.scenes import Scenes
    from bonecore.studies.finder.training import train

    output = output or WEIGHTS
    train(Scenes(data), _STEPS).save(output)
    print(evaluate(data, output).round(1).to_string(), file=sys.stderr)
