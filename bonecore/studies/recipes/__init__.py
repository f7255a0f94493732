"""How each shipped bundle is made from the public data.

A recipe is a module named after its bundle, with `build(data: Path) -> Model`. `data` is the
folder of public data sets that docs/evidence.md describes.
"""
