"""An installation works away from the checkout, after being moved."""

import re
import shlex
from pathlib import Path

import pytest
from programs import BUILD, ROOT, VERSION, on_library_path, run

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
    assert run("./user", LD_LIBRARY_PATH=on_library_path(file.parents[1])).stdout.split() == ANSWER


def test_completions_are_where_shells_look(prefix: Path) -> None:
    places = (
        "bash-completion/completions/clave",
        "zsh/vendor-completions/_clave",
        "fish/vendor_completions.d/clave.fish",
    )
    for shell, place in zip(("bash", "zsh", "fish"), places, strict=True):
        assert (prefix / "share" / place).read_text() == run(prefix / "bin/clave", "completion", shell).stdout


def test_debian_package() -> None:
    run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", ".")
    [package] = Path().glob(f"clave_{VERSION}_*.deb")
    depends = run("dpkg-deb", "--field", package, "Depends").stdout
    names = {re.sub(r"[\d.]*( .*)?$", "", each) for each in depends.strip().split(", ")}
    assert names == {"libc", "libfmt", "libgcc-s", "libminizip", "libstdc++", "ocl-icd-libopencl", "zlib1g"}
    run("dpkg-deb", "--extract", package, "root")
    assert run("root/usr/bin/clave", "eval", "2*iota(4,4) @ [0,3,6,9]").stdout.split() == ANSWER
    assert not [path for path in Path("root").rglob("*") if re.search("(?<!co)mpi", path.name)]
    assert Path("root/usr/share/bash-completion/completions/clave").is_file()
    run("c++", "-std=c++20", EXAMPLE, "-Iroot/usr/include", *Path("root").rglob("libclave.so"), "-o", "user")
    assert (
        run(
            "./user", LD_LIBRARY_PATH=on_library_path(next(Path("root").rglob("libclave.so")).parent)
        ).stdout.split()
        == ANSWER
    )


def included_by(header: Path) -> set[str]:
    """Itself, and those of Clave's headers that it includes, however deep."""
    names = re.findall(r"^#include <clave/(.*)>", header.read_text(), re.MULTILINE)
    return {header.name}.union(*(included_by(header.with_name(name)) for name in names))


def test_each_header_stands_alone(prefix: Path) -> None:
    headers = sorted(path for path in (prefix / "include/clave").iterdir() if path.stem != "mpi")
    assert len(headers) == sum(path.stem != "mpi" for path in (ROOT / "include/clave").iterdir())
    strict = ["-Wall", "-Wextra", "-Wpedantic", "-Werror", f"-I{prefix}/include"]
    # A header is given, precompiled, only what it includes anyway, so that no missing include is hidden.
    bases = ["array.hpp", "dtype.hpp"]
    for base in bases:
        Path(base).write_text(f"#include <clave/{base}>\n")
        run("c++", "-std=c++20", *strict, base)
    for header in (path for path in headers if path.suffix != ".def"):
        Path("user.c").write_text(f"#include <clave/{header.name}>\n")
        given = [f"-include{base}" for base in bases if base in included_by(header)][:1]
        run("c++", "-std=c++20", "-fsyntax-only", "-Winvalid-pch", *strict, *given, "user.c")
        if header.suffix == ".h":
            run("cc", "-std=c99", "-fsyntax-only", *strict, "user.c")
