"""An installation works away from the checkout, after being moved."""

import shlex
from pathlib import Path

import pytest
from programs import BUILD, ROOT, run

EXAMPLE = ROOT / "examples/matrix_times_vector.cpp"
ANSWER = ["84", "228", "372", "516"]


@pytest.fixture(scope="module")
def prefix(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("install")
    run("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


def test_the_command_finds_its_own_library(prefix: Path) -> None:
    assert run(prefix / "bin/clave", "eval", "2*iota(4,4) @ [0,3,6,9]").stdout.split() == ANSWER
    libraries = run("ldd", prefix / "bin/clave").stdout
    assert str(prefix) in libraries
    assert str(BUILD) not in libraries


def test_cmake_package(prefix: Path) -> None:
    Path("CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.16)\nproject(user CXX)\nfind_package(clave 0.1 REQUIRED)\n"
        f'add_executable(user "{EXAMPLE}")\ntarget_link_libraries(user clave::clave)\n'
    )
    run("cmake", "-G", "Ninja", "-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", "build")
    assert run("build/user").stdout.split() == ANSWER


def test_pkg_config(prefix: Path) -> None:
    [file] = prefix.rglob("clave.pc")
    flags = run("pkg-config", "--cflags", "--libs", "clave", PKG_CONFIG_PATH=str(file.parent)).stdout
    run("c++", "-std=c++20", EXAMPLE, *shlex.split(flags), "-o", "user")
    assert run("./user", LD_LIBRARY_PATH=str(file.parents[1])).stdout.split() == ANSWER


def test_each_header_stands_alone(prefix: Path) -> None:
    headers = sorted((prefix / "include/clave").iterdir())
    assert len(headers) == len(list((ROOT / "include/clave").iterdir()))
    strict = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"]
    for header in headers:
        Path("user.cpp").write_text(f"#include <clave/{header.name}>\n")
        run("c++", "-std=c++20", "-fsyntax-only", *strict, f"-I{prefix}/include", "user.cpp")
