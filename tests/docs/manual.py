"""The manual's pages, and the examples in them."""

import re
import shlex
from dataclasses import dataclass
from itertools import dropwhile, groupby, takewhile
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = ["README.md", *sorted(p.relative_to(ROOT).as_posix() for p in ROOT.glob("docs/**/*.md"))]
FENCE = re.compile(
    r'^(<!-- not run: .+ -->\n)?```(\w*)(?: title="(.+)")?\n((?s:.*?))^```', re.MULTILINE
)


@dataclass(frozen=True)
class Block:
    excused: bool
    language: str
    file: str
    text: str


def read(page):
    return (ROOT / page).read_text("utf-8")


def blocks(page):
    return [Block(bool(excuse), *rest) for excuse, *rest in FENCE.findall(read(page))]


def commands(block):
    """The arguments of each `bonecore` command in a block of shell."""
    for line in block.text.replace("\\\n", " ").splitlines() if block.language == "sh" else ():
        words = shlex.split(line, comments=True)
        for _, group in groupby(words, key=lambda word: word in ("&&", "|")):
            command = list(dropwhile(lambda word: "=" in word, group))
            if command and Path(command[0]).name == "bonecore":
                yield list(takewhile(lambda word: word not in (">", "&"), command[1:]))
