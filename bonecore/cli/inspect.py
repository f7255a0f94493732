"""Give a radiograph's size, scale, view and patella as JSON."""

import argparse
import json
from pathlib import Path

from bonecore.cli._options import add_spacing_option
from bonecore.cli._output import add_output_option, check_destinations, emit, note


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "image", type=Path, metavar="IMAGE", help="a DICOM, PNG, JPEG, TIFF or NRRD file"
    )
    add_spacing_option(parser)
    add_output_option(parser)


def run(args: argparse.Namespace) -> None:
    from bonecore.imaging.finder import find_knee
    from bonecore.imaging.reading import read_radiograph

    check_destinations([args.output], [args.image])
    image = read_radiograph(args.image, args.spacing)
    finding = find_knee(image)
    if finding.patella and not finding.sure:
        note("The patella's position is uncertain: check it on the image.")
    result = {
        "width": image.width,
        "height": image.height,
        "spacing_mm": image.spacing_mm,
        "spacing_source": image.spacing_source,
        "view": finding.view,
        "patella": finding.patella and [round(value) for value in finding.patella],
        "roi": finding.roi and [round(value) for value in finding.roi],
        "sure": finding.sure,
    }
    emit(json.dumps(result, indent=2) + "\n", args.output)
