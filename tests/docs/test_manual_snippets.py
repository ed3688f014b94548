"""The snippets of the README, the guide and the pages on moving print what the `text` block under each says.

Every C++ and Python snippet there needs such a block. A shell snippet is run if it has one.
"""

import os
import re
import shlex
import sys
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

import pytest
from manual import FENCE
from programs import BUILD, ROOT, run

INCLUDES = re.compile(r"^#include .*", re.MULTILINE)
MAIN = "int main()"


@dataclass(frozen=True)
class Snippet:
    page: str
    line: int
    language: str
    code: str
    output: str | None

    def __str__(self) -> str:
        return f"{self.page}:{self.line}"


def snippets_of(page: str) -> list[Snippet]:
    text = (ROOT / page).read_text()
    found = []
    for block in FENCE.finditer(text):
        below = FENCE.match(text, block.end() + len("\n\n"))
        output = below[2] if below and below[1] == "text" else None
        found.append(Snippet(page, text.count("\n", 0, block.start(2)) + 1, block[1], block[2], output))
    return found


PAGES = ("README.md", "docs/guide.md", "docs/migrating.md", "docs/numpy.md")
SNIPPETS = [each for page in PAGES for each in snippets_of(page)]
CPP = [each for each in SNIPPETS if each.language == "cpp"]
PYTHON = [each for each in SNIPPETS if each.language == "python"]
SHELL = [each for each in SNIPPETS if each.language == "sh" and each.output]


def check(snippet: Snippet, printed: str) -> None:
    assert snippet.output, "a text block under the snippet must say what it prints"
    assert [line.rstrip() for line in printed.splitlines()] == snippet.output.splitlines()


def as_function(index: int, snippet: Snippet) -> str:
    """A whole program gets a namespace. Any other snippet goes in the `main` of the guide's first."""
    code = f'#line {snippet.line} "{snippet.page}"\n{INCLUDES.sub("", snippet.code)}'
    if MAIN not in code:
        first = next(at for at, each in enumerate(CPP) if each.page == "docs/guide.md")
        code = (
            f"using snippet{first}::print;\n{MAIN} {{\nconst auto device = clave::Device::best();\n{code}}}"
        )
    return f"namespace snippet{index} {{\n{code.replace(MAIN, 'void run()')}\n}}"


@pytest.fixture(scope="module")
def program(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """All the C++ as one program, since most of a compiler's time goes on the headers."""
    folder = tmp_path_factory.mktemp("snippets")
    lines = [
        *dict.fromkeys(line for each in CPP for line in INCLUDES.findall(each.code)),
        *(as_function(index, each) for index, each in enumerate(CPP)),
        "int main(int, char** arguments) {",
        *(f"if (std::stoi(arguments[1]) == {index}) snippet{index}::run();" for index in range(len(CPP))),
        "}",
    ]
    (folder / "snippets.cpp").write_text("\n".join(lines))
    run(
        *shlex.split(os.environ.get("CXX") or "c++"),
        *shlex.split(os.environ.get("CXXFLAGS", "")),
        *("-std=c++20", "-O0", "-Wall", "-Wextra", f"-I{ROOT}/include", folder / "snippets.cpp"),
        *(f"-L{BUILD}/lib", f"-Wl,-rpath,{BUILD}/lib", "-lclave", "-lOpenCL", "-o", folder / "snippets"),
    )
    return folder / "snippets"


@pytest.mark.parametrize("snippet", CPP, ids=str)
def test_cpp(program: Path, snippet: Snippet) -> None:
    check(snippet, run(program, CPP.index(snippet)).stdout)


@pytest.mark.parametrize("snippet", PYTHON, ids=str)
def test_python(snippet: Snippet) -> None:
    if not (BUILD / "python/clave").is_dir():
        pytest.skip("the Python module is not built")
    if "pyopencl" in snippet.code and not find_spec("pyopencl"):
        pytest.skip("PyOpenCL is not installed")
    check(snippet, run(sys.executable, "-B", "-c", snippet.code, PYTHONPATH=str(BUILD / "python")).stdout)


@pytest.mark.parametrize("snippet", SHELL, ids=str)
def test_shell(snippet: Snippet) -> None:
    path = f"{BUILD}/bin{os.pathsep}{os.environ['PATH']}"
    check(snippet, run("sh", "-ec", f"exec 2>&1\n{snippet.code}", PATH=path).stdout)


def test_no_snippet_escapes_by_its_label() -> None:
    assert {each.language for each in SNIPPETS} == {"cpp", "python", "sh", "text"}
    assert sum(each.language == "text" for each in SNIPPETS) == len(CPP + PYTHON + SHELL)


def test_the_readmes_table_quotes_the_examples() -> None:
    rows = re.findall(r"\((examples/\S+)\) \| `(.*)` \|", (ROOT / "README.md").read_text())
    assert rows
    for example, line in rows:
        assert line in (ROOT / example).read_text()
