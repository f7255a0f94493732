"""What the manual points to exists, and what the command offers is in the manual."""

import argparse
import re

import pytest

import bonecore
from bonecore.cli import _parser
from bonecore.models.registry import IMPUTERS, KINDS, SAMPLERS
from tests.docs.manual import FENCE, PAGES, ROOT, read

COMMANDS = "docs/formats-and-commands.md"


def prose(page):
    return FENCE.sub("", read(page))


def anchors(page):
    headings = re.findall(r"^#+ (.+)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES)
def test_every_link_leads_to_a_file_and_a_heading(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        target = (ROOT / page).parent / file if file else ROOT / page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


def test_the_readme_lists_every_page():
    assert [page for page in PAGES[1:] if f"]({page})" not in read("README.md")] == []


def test_every_page_that_the_code_names_exists():
    folders = ("benchmarks", "bonecore", "components", "pages", "tests")
    code = "".join(read(path) for folder in folders for path in (ROOT / folder).rglob("*.py"))
    assert set(re.findall(r"\bdocs/[\w/-]+\.md", code)) - set(PAGES) == set()


def subcommands(parser):
    groups = [a for a in parser._actions if isinstance(a, argparse._SubParsersAction)]
    if not groups:
        yield parser
    for group in groups:
        for command in group.choices.values():
            yield from subcommands(command)


def options_under(heading):
    section = re.search(rf"^### {heading}.*\n((?:(?!#).*\n)*)", prose(COMMANDS), re.MULTILINE)
    assert section, f"{COMMANDS} has no heading {heading}"
    return set(re.findall(r"`(--?[a-z][a-z-]*)", section[1]))


@pytest.mark.parametrize("command", list(subcommands(_parser())), ids=lambda parser: parser.prog)
def test_every_command_has_a_section_with_its_options(command):
    offered = [set(action.option_strings) for action in command._actions if action.option_strings]
    own, shared = options_under(f"`{command.prog}[ `]"), options_under("Shared options")
    assert [spellings for spellings in offered if not spellings & (own | shared)] == []
    assert own - set().union(*offered) == set()


def test_every_kind_imputer_sampler_and_public_name_is_described():
    assert [kind for kind in KINDS if f"`{kind}`" not in read("docs/methods.md")] == []
    names = [f"`{name}`" for name in IMPUTERS | SAMPLERS]
    names += [f"bonecore.{name}" for name in bonecore.__all__]
    assert [name for name in names if name not in read(COMMANDS)] == []
