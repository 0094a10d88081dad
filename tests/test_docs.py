"""The manual's examples run, its links lead somewhere, and its reference is whole."""

import json
import re
import runpy
import shlex
import signal
from pathlib import Path

import pytest
import typer

import alifelab
from alifelab.cli.commands import app
from alifelab.worlds.catalogue import imported, offered

ROOT = Path(__file__).parent.parent
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.glob("*.md"))]
TUTORIAL = DOCS / "tutorial.md"
EXAMPLE = re.compile(r"^```(python|toml)\n(.*?)^```|^ {4}alifelab ([^\n]*)", re.DOTALL | re.M)
WITH_EXAMPLES = [p for p in PAGES if p != TUTORIAL and EXAMPLE.search(p.read_text("utf-8"))]
# These never end, take minutes, or need what only the reader has. Their options are checked.
NOT_RUN = re.compile(r"^(lab|avida)\b(?! -+(gen|check))|--plugin|\b(DIR|FILE|HOST)\b")
SHORTENED = {
    "run": ["--steps", "2"],
    "resume": ["--steps", "3"],
    "sweep": ["--steps", "1", "--replicates", "1", "--workers", "1"],
}
COMMAND = typer.main.get_command(app)


def run_command(line, *, shorten):
    name, *words = shlex.split(line, comments=True)
    if NOT_RUN.search(line):
        command = COMMAND.commands[name]
        command.make_parser(typer.Context(command)).parse_args(words)
        return
    handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        assert not app([name, *words, *SHORTENED.get(name, []) * shorten], standalone_mode=False)
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)


@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=lambda page: page.name)
def test_page(page, tmp_path, monkeypatch, passing_plug_ins):
    """The first page's commands are run as they stand, and the others for a few steps."""
    monkeypatch.chdir(tmp_path)
    Path("gun.rle").write_text("x = 3, y = 3\nbo$2bo$3o!")
    text, names = page.read_text("utf-8"), {}
    for language, example, line in EXAMPLE.findall(text):
        if line:
            run_command(line, shorten=page.name != "start.md")
        elif language == "python":
            exec(example, names)
        elif page.name == "studies.md":
            Path("example.toml").write_text(example)
            run_command("sweep example.toml", shorten=True)


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links(page):
    for path, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]


def test_the_notebook_is_the_tutorial():
    made = runpy.run_path(DOCS / "make_tutorial.py")["notebook"]()
    assert made == TUTORIAL.with_suffix(".ipynb").read_text(), "run python docs/make_tutorial.py"
    examples = EXAMPLE.findall(TUTORIAL.read_text("utf-8"))
    wanted = [f"!alifelab {line}" if line else python.strip() for _, python, line in examples]
    assert [cell for cell in code_cells() if "IPython" not in cell] == wanted


def code_cells():
    cells = json.loads(TUTORIAL.with_suffix(".ipynb").read_text())["cells"]
    return ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]


def test_the_tutorial_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    short = {"steps": 100, "replicates": 1, "workers": 1}
    sweep, names = alifelab.sweep, {}
    monkeypatch.setattr(alifelab, "sweep", lambda folder, **given: sweep(folder, **given | short))
    for cell in code_cells():
        if cell.startswith("!"):
            run_command(cell.removeprefix("!alifelab "), shorten=False)
        elif shown := re.search(r'Image\("(.*)"\)', cell):
            assert Path(shown[1]).read_bytes().startswith(b"\x89PNG")
        else:
            exec(cell, names)
    assert names["results"].select("treatment", "task_equ").rows() == [
        ("nine-tasks", 0),
        ("nor-only", None),
    ]


def test_the_navigation_has_every_page():
    listed = re.findall(r"([\w/-]+\.md)$", (ROOT / "mkdocs.yml").read_text(), re.M)
    assert sorted(listed) == sorted(
        page.relative_to(DOCS).as_posix() for page in DOCS.rglob("*.md")
    )


@pytest.fixture(scope="module")
def reference():
    return runpy.run_path(DOCS / "make_reference.py")["pages"]()


def test_the_reference_is_current(reference):
    stored = {page.name: page.read_text("utf-8") for page in DOCS.glob("reference/*")}
    assert reference == stored, "run python docs/make_reference.py"


def test_the_reference_has_every_public_name(reference):
    headings = set(re.findall(r"^##+ (\w+)$", "".join(reference.values()), re.M))
    assert {*alifelab.__all__, *alifelab.avida.__all__} - headings == {"avida", "AvidaWorld"}
    for kind in offered("worlds"):
        world = imported("worlds", kind)
        text = reference["python.md"] + reference[f"{kind}.md"]
        names = {name for name in dir(world) if name[0] != "_"} - {"settings_type"}
        assert not [name for name in names if not re.search(rf"(### world\.|`){name}\b", text)]


def test_every_name_in_the_reference_is_explained(reference):
    entries = re.split(r"\n(?=#|\|)", "\n".join(reference.values()))
    assert not [entry.splitlines()[0] for entry in entries if "*Undocumented.*" in entry]


def test_the_citation_is_of_this_version():
    assert f"\nversion: {alifelab.__version__}\n" in (ROOT / "CITATION.cff").read_text()


def test_support_page_is_current():
    page = runpy.run_path(ROOT / "docs/make_support.py")["page"]()
    assert page == (ROOT / "docs/support.md").read_text(), "run python docs/make_support.py"
