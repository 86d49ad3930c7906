"""The examples in the manual run as they stand."""

import re
import shlex
from pathlib import Path

import pytest

from sparkfcil.cli.main import main

REPOSITORY = Path(__file__).resolve().parent.parent


def examples_of(page):
    """Python blocks, and the arguments of each `sparkfcil` command in a shell block, in order."""
    for language, text in re.findall(r"```(python|sh)\n(.*?)```", page.read_text(), re.DOTALL):
        if language == "python":
            yield text
        else:
            commands = re.split(r"\n(?=\S)", text.replace("\\\n", ""))
            yield from (
                shlex.split(each, comments=True)[1:] for each in commands if each.startswith("sparkfcil ")
            )


PAGES = [REPOSITORY / "README.md", *sorted(REPOSITORY.glob("docs/*.md"))]


@pytest.mark.parametrize(
    "page", [page for page in PAGES if any(examples_of(page))], ids=lambda page: page.name
)
def test_examples(page, spark, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder in ("examples", "conf"):
        (tmp_path / folder).symlink_to(REPOSITORY / folder)
    names = {"spark": spark}
    for example in examples_of(page):
        if isinstance(example, str):
            exec(example, names)
        else:
            assert main([*example, "--quiet"]) == 0, example


def test_links_between_pages_lead_somewhere():
    for page in PAGES:
        for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            linked = page.parent / target if target else page
            assert linked.exists(), f"{page.name} links to {target}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", linked.read_text(), re.MULTILINE)
                slugs = [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
                assert anchor in slugs, f"{page.name} links to {target}#{anchor}"
