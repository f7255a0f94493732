"""Print the tables of docs/benchmarks.md: all of them, or those of the modules that are named."""

import compileall
import os
import pkgutil
import sys
from importlib import import_module

import benchmarks
from benchmarks.dashboard import ROOT
from benchmarks.harness import COLUMNS, each, row
from benchmarks.inputs import scratch

_SUPPORT = ("clicks", "dashboard", "harness", "inputs")


def main(names: list[str]) -> None:
    os.environ["BONECORE_WORKSPACE"] = str(scratch("workspace"))
    for package in ("bonecore", "components"):  # as an install does, even if Python is told not to
        compileall.compile_dir(ROOT / package, quiet=1)
    found = [module.name for module in pkgutil.iter_modules(benchmarks.__path__)]
    for name in names or [n for n in found if n not in _SUPPORT and not n.startswith("_")]:
        module = import_module(f"benchmarks.{name}")
        columns = getattr(module, "COLUMNS", COLUMNS)
        print(f"### {name}\n\n{str(module.__doc__).splitlines()[0]}\n")
        print(f"{row(*columns)}\n{'|---' * len(columns)}|")
        for line in each(module.run):
            print(line, flush=True)
        print()


if __name__ == "__main__":
    main(sys.argv[1:])
