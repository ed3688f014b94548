"""Mistakes that the headers stop at compile time."""

from pathlib import Path

import pytest
from programs import ROOT, run

COMPILE = ["c++", "-std=c++20", "-fsyntax-only", f"-I{ROOT}/include", "user.cpp"]


@pytest.mark.parametrize(
    ("struct", "fields"),
    [
        ("struct S { float x, y, z; };", "x, z"),
        ("struct S { float x, z, y; };", "x, z"),
        ("struct S { char x, y; double z; };", "x, z"),
        ("struct S { S(); clave::Vec<float, 3> x; float z, y; };", "z, x"),
    ],
)
def test_clave_struct_names_every_field(struct: str, fields: str) -> None:
    for listed, status in (fields + ", y", 0), (fields, 1):
        Path("user.cpp").write_text(f"#include <clave/structs.hpp>\n{struct}\nCLAVE_STRUCT(S, {listed});\n")
        run(*COMPILE, status=status)


def test_a_program_shares_the_librarys_containers() -> None:
    Path("user.cpp").write_text("#include <clave/error.hpp>\n")
    for flag in "-D_GLIBCXX_DEBUG", "-D_GLIBCXX_USE_CXX11_ABI=0":
        assert "Build Clave with the same flags" in run(*COMPILE, flag, status=1).stderr
    run(*COMPILE, "-D_GLIBCXX_ASSERTIONS")
    Path("user.cpp").write_text("#include <clave/clave.h>\n")
    run(*COMPILE, "-D_GLIBCXX_DEBUG")
