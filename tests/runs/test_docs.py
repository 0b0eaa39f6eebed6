"""The docs say what the program does: their examples run, and their lists are complete."""

import doctest
import os
import re
import subprocess
import sys

import click
import pytest

import redtopk
from helpers import ROOT
from redtopk import api
from redtopk.cli.commands import command
from redtopk.measures.criteria import CRITERIA
from redtopk.measures.formulas import MEASURES, NOTATION

PAGES = {path: path.read_text(encoding="utf-8") for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
EXAMPLES = [
    example
    for text in PAGES.values()
    for block in re.findall(r"```console\n(.*?)```", text, re.DOTALL)
    for example in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE)
]


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    (tmp_path / "data").symlink_to(ROOT / "data")
    monkeypatch.chdir(tmp_path)


@pytest.mark.usefixtures("checkout")
@pytest.mark.parametrize(("line", "shown"), EXAMPLES, ids=[line for line, _ in EXAMPLES])
def test_commands(line, shown):
    path = os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"]
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
    done = subprocess.run(line, shell=True, env=os.environ | {"PATH": path}, **streams)
    assert (done.returncode, done.stdout) == (0, shown)


@pytest.mark.usefixtures("checkout")
def test_python_examples():
    results = [doctest.testfile(str(path), module_relative=False, encoding="utf-8") for path in PAGES]
    results += map(doctest.testmod, (redtopk, api))
    assert not any(result.failed for result in results)
    assert sum(result.attempted for result in results) > 20


@pytest.mark.parametrize("name", [None, "mine", "apply", "measures"])
def test_every_option_is_documented(name):
    this = command.commands[name] if name else command
    page = PAGES[ROOT / "docs" / ("measures.md" if name == "measures" else "command.md")]
    options = [parameter for parameter in this.params if isinstance(parameter, click.Option)]
    flags = [flag for option in options for flag in option.opts + option.secondary_opts]
    assert [flag for flag in flags if not re.search(f"`{flag}[` ]", page)] == []


def test_the_measures_page_is_the_table_of_measures():
    lines = [f"| `{m.name}` | {m.formula} | {m.meaning} |" for m in MEASURES.values()]
    lines += [f"| `{name}` | {c.question} | {', '.join(c.sides)} |" for name, c in CRITERIA.items()]
    page = PAGES[ROOT / "docs/measures.md"]
    assert [line for line in lines if line not in page.splitlines()] == []
    assert NOTATION in page.replace("\n", " ")


def test_every_public_name_exists_and_is_documented():
    page = PAGES[ROOT / "docs/python.md"]
    assert [name for name in redtopk.__all__ if not (getattr(redtopk, name) and f"`{name}" in page)] == []


def test_links_lead_somewhere():
    for path, text in PAGES.items():
        for target, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", text):
            page = (path.parent / target).resolve() if target else path
            assert page.exists(), (path.name, target)
            headings = re.findall(r"^#+ (.*)", PAGES.get(page, ""), re.MULTILINE)
            assert not anchor or anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
