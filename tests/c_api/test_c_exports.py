"""What the library exports, and that the C ABI stays as it was released."""

import re
import sys
from pathlib import Path

from c_library import CONSTANTS, FUNCTIONS, LIBRARY, text
from programs import ROOT, run

# A line may be added to this file, but never changed or removed.
RELEASED = Path(__file__).with_name("abi.txt").read_text().splitlines()

CPP_NODE = f"CLAVE_CXX_{text('version').rsplit('.', 1)[0]}"
PRIVATE_NODE = f"CLAVE_PRIVATE_{text('version')}"


def exports(*options: str) -> dict[str, list[str]]:
    """The names in each version node."""
    nodes: dict[str, list[str]] = {}
    for line in run("nm", "--dynamic", "--defined-only", *options, LIBRARY).stdout.splitlines():
        _, kind, symbol = line.split(" ", 2)
        name, _, node = symbol.partition("@@")
        if kind != "A":  # the node itself
            nodes.setdefault(node, []).append(name)
    return nodes


def test_the_header_has_the_released_types_and_numbers() -> None:
    lines = [f"CLAVE_{name} = {value}" for name, value in CONSTANTS.items()]
    for function in FUNCTIONS.values():
        lines.append(f"{function.name}({', '.join(each.type for each in function.parameters)})")
    assert sorted(lines) == sorted(RELEASED)


def test_the_c_symbols_are_the_released_ones() -> None:
    assert sorted(exports()["CLAVE_C"]) == sorted(line.split("(")[0] for line in RELEASED if "(" in line)


def test_the_soname_is_fixed_and_the_cpp_node_is_not() -> None:
    assert "[libclave.so.0]" in run("readelf", "--dynamic", LIBRARY).stdout
    assert set(exports()) == {"CLAVE_C", CPP_NODE, PRIVATE_NODE}


def test_the_cpp_node_holds_nothing_private() -> None:
    public = set(re.findall(r"\w+", "".join(path.read_text() for path in ROOT.glob("include/clave/*.hpp"))))
    symbols = exports("--demangle")[CPP_NODE]
    assert "typeinfo for clave::UsageError" in symbols
    for symbol in symbols:
        name = re.sub(r"^(typeinfo|typeinfo name|vtable) for |\[abi:\w+\]", "", symbol).split("(")[0]
        assert name.startswith("clave::"), symbol
        assert set(re.findall(r"\w+", name)) <= public, symbol


def test_the_private_node_holds_only_what_the_mpi_component_names() -> None:
    def words(*patterns: str) -> set[str]:
        paths = [path for pattern in patterns for path in ROOT.glob(pattern)]
        return set(re.findall(r"\w+", "".join(path.read_text() for path in paths)))

    allowed = words("src/mpi/*pp") - words("include/clave/*.hpp")
    for symbol in exports("--demangle")[PRIVATE_NODE]:
        assert re.findall(r"clave::detail::(\w+)", symbol)[0] in allowed, symbol


def test_the_vb_module_covers_the_header() -> None:
    run(sys.executable, "-B", ROOT / "scripts/vb_module.py", "clave.bas")
    data = Path("clave.bas").read_bytes()
    assert data.count(b"\n") == data.count(b"\r\n")
    module = data.decode("ascii").replace("\r", "")
    assert max(map(len, module.splitlines())) <= 1023  # VB's limit

    public = re.findall(r"^Public (?:Function|Const) (\w+)", module, re.M)
    assert sorted(public) == sorted(re.split(r"[ (]", line)[0] for line in RELEASED)
    assert len({name.lower() for name in public}) == len(public)  # BASIC and Fortran ignore case

    # A declaration that pushes other bytes than a __stdcall function pops corrupts the stack.
    for function in (function for name, function in FUNCTIONS.items() if name != "last_error"):
        wanted = [8 if each.type in ("int64_t", "double") else 4 for each in function.parameters]
        declarations = re.findall(rf'Alias "{function.name}" \((.*)\) As Long', module)
        pushed = [
            [8 if re.fullmatch(r"ByVal \w+ As (Currency|Double)", each) else 4 for each in listed.split(", ")]
            for listed in declarations
        ]
        assert pushed == [wanted, wanted], function.name
