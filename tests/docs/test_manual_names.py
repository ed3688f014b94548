"""Every public name is in the reference of its language."""

import ast
import re
from pathlib import Path

import pytest
from manual import words, words_of
from programs import ROOT, clave

INCLUDE = ROOT / "include/clave"
WITHOUT_NAMES = {
    "aggregate.hpp",
    "clave.hpp",
    "mpi.hpp",
    "export.hpp",
    "math.hpp",
    "print.hpp",
    "tape.hpp",
    "vector_types.hpp",
}
HEADERS = [path for path in sorted(INCLUDE.rglob("*.hpp")) if path.name not in WITHOUT_NAMES]
FURTHER_PAGES = {
    "doctor": ["doctor.md"],
    "build": ["run.md"],
    "run": ["run.md"],
    "bench": ["tuning.md"],
    "tune": ["tuning.md", "tune-kernel.md", "run.md"],
    "replay": ["capture.md"],
}


def without_details(text: str) -> str:
    """C++ without its comments, directives and `detail` namespaces."""
    text = re.sub(r"//.*|^#(.*\\\n)*.*", "", text, flags=re.MULTILINE)
    while opening := re.search(r"namespace (clave::)?detail \{", text):
        end, depth = opening.end(), 1
        while depth:
            depth += {"{": 1, "}": -1}.get(text[end], 0)
            end += 1
        text = text[: opening.start()] + text[end:]
    return text


def public_names(header: Path) -> set[str]:
    """A header's types and functions. Their lines start in column 0, and no member's does."""
    text = re.sub(r"CLAVE_API |alignas\(.*?\) (?=\w)", "", without_details(header.read_text()))
    types = re.findall(r"^(?:enum class|class|struct|using|concept) (\w+)\b(?!;)", text, re.MULTILINE)
    functions = re.findall(r"^(?!using|CLAVE_)\w[^(\n=]*[\w>&*] (\w+)\(", text, re.MULTILINE)
    return {*types, *functions} - {"ClaveStructTag"}


@pytest.mark.parametrize("header", HEADERS, ids=lambda path: str(path.relative_to(INCLUDE)))
def test_cpp_names_are_in_their_headers_row(header: Path) -> None:
    rows = (ROOT / "docs/cpp.md").read_text().splitlines()
    [row] = [row for row in rows if row.startswith("|") and f"`{header.relative_to(INCLUDE)}`" in row]
    names = public_names(header)
    assert names
    assert names - words(row.split("|")[2]) == set()


def test_element_wise_functions() -> None:
    names = re.findall(
        r"^CLAVE_\w+\((?:\W+,)? +(\w+),", (INCLUDE / "functions.def").read_text(), re.MULTILINE
    )
    assert {"add", "where", "erf"} < set(names)
    assert set(names) - words_of("operations.md", "maths.md") == set()


def test_c_functions_types_and_constants() -> None:
    header = (INCLUDE / "clave.h").read_text()
    names = re.findall(r"(?:CLAVE_CALL|typedef int32_t) (clave_\w+)", header)
    constants = re.findall(r"(CLAVE_\w+) = -?\d", header)
    assert len(names) > header.count("\nCLAVE_C_API ")
    assert constants
    manual = words_of("c.md")
    # The tables leave out the prefix.
    assert [name for name in names + constants if not {name, name.split("_", 1)[1]} & manual] == []


def exported(module: str) -> set[str]:
    """Read from the source, which needs no build."""
    names: set[str] = set()
    for node in ast.parse((ROOT / "python/clave" / module).read_text()).body:
        if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == "__all__":
            names.update(ast.literal_eval(node.value))
        elif isinstance(node, ast.FunctionDef) and module.endswith(".pyi"):
            names.add(node.name)
    return names


def test_python_names() -> None:
    names = exported("__init__.py") | exported("_signatures.pyi") | exported("opencl.py")
    assert {"Array", "sin", "adopt"} < names
    assert names - words_of("python.md", "operations.md", "maths.md", "command-line.md") == set()


def flags(*command: str) -> set[str]:
    listed = re.findall(r"^  (-\S+)", clave(*command, "--help"), re.MULTILINE)
    assert listed
    return set(",".join(listed).split(","))


def test_commands_and_their_flags() -> None:
    page = (ROOT / "docs/command-line.md").read_text()
    commands = re.findall(r"^  (\w+)", clave("--help").split("Subcommands:")[1], re.MULTILINE)
    assert "eval" in commands
    assert flags() - words(page) == set()
    for command in commands:
        assert f"clave {command}" in page
        assert flags(command) - words_of("command-line.md", *FURTHER_PAGES.get(command, [])) == set(), command


def test_environment_variables() -> None:
    sources = [path for folder in ("src", "cli", "python") for path in (ROOT / folder).rglob("*.[ch]pp")]
    sources += (ROOT / "python").rglob("*.py")
    read = {name for path in sources for name in re.findall(r'\("(CLAVE_[A-Z_]+)"', path.read_text())}
    section = (ROOT / "docs/command-line.md").read_text().split("## Environment variables")[1].split("##")[0]
    assert read - {"CLAVE_TESTING"} == words(section)
