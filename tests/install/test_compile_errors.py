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
        ("struct B { float x, y; }; struct S : B { double z; };", "x, z"),
        ("struct S { union { float x, r; }; float y; double z; };", "x, z"),
    ],
)
def test_clave_struct_names_every_field(struct: str, fields: str) -> None:
    for listed, status in (fields + ", y", 0), (fields, 1):
        Path("user.cpp").write_text(f"#include <clave/structs.hpp>\n{struct}\nCLAVE_STRUCT(S, {listed});\n")
        run(*COMPILE, status=status)


def test_clave_struct_takes_unions_and_padding() -> None:
    Path("user.cpp").write_text("""#include <clave/structs.hpp>
        struct A { union { struct { float x, y, z; }; float v[3]; }; double w; };
        CLAVE_STRUCT(A, x, y, z, w);
        struct B { B() = default; B(float) {} union { float x; float r; }; double w; };
        CLAVE_STRUCT(B, x, w);
        #if !defined(__clang__) && __GNUC__ >= 12
        struct C { float x; int : 32; float y; };
        CLAVE_STRUCT(C, x, y);
        #endif
    """)
    run(*COMPILE)


def test_a_program_shares_the_librarys_containers() -> None:
    Path("user.cpp").write_text("#include <clave/error.hpp>\n")
    for flag in "-D_GLIBCXX_DEBUG", "-D_GLIBCXX_USE_CXX11_ABI=0":
        assert "Build Clave with the same flags" in run(*COMPILE, flag, status=1).stderr
    run(*COMPILE, "-D_GLIBCXX_ASSERTIONS")
    Path("user.cpp").write_text("#include <clave/clave.h>\n")
    run(*COMPILE, "-D_GLIBCXX_DEBUG")
