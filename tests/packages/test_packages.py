"""Installing in ways that build the last commit again. scripts/test-packages runs these."""

import json
import sys
from pathlib import Path

import pytest
from programs import ROOT, VERSION, run

URL = ROOT.as_uri()
COMMIT = run("git", "-C", ROOT, "rev-parse", "HEAD").stdout.strip()
ANSWER = ["84", "228", "372", "516"]
JOB = "import clave; print(*map(int, 2 * clave.iota((4, 4), 'f4') @ [0, 3, 6, 9]), clave.__version__)"
# What is tested is the packaging, for which an unoptimised library will do.
QUICK = "-DCMAKE_CXX_FLAGS_RELEASE=-O0"


def test_fetch_content() -> None:
    Path("CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.25)
        project(user CXX)
        include(FetchContent)
        FetchContent_Declare(clave GIT_REPOSITORY "{URL}" GIT_TAG {COMMIT})
        FetchContent_MakeAvailable(clave)
        add_executable(user "{ROOT}/examples/matrix_times_vector.cpp")
        target_link_libraries(user clave::clave)
        add_library(unrelated OBJECT unrelated.cpp)
        enable_testing()""")
    Path("unrelated.cpp").touch()
    run("cmake", "-G", "Ninja", "-B", "build", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON")
    run("cmake", "--build", "build")
    assert run("build/user").stdout.split() == ANSWER

    commands = {
        Path(x["file"]).name: x["command"]
        for x in json.loads(Path("build/compile_commands.json").read_text())
    }
    for flag in " -W", " -D", " -f", " -O":
        assert flag not in commands["matrix_times_vector.cpp"]
    assert " -std" not in commands["unrelated.cpp"]
    assert "Total Tests: 0" in run("ctest", "--test-dir", "build", "-N").stdout
    assert [path.name for path in Path("build").rglob("bin/*")] == []
    run("cmake", "--install", "build", "--prefix", "installed")
    assert not Path("installed").exists()
    assert not Path("build/CPackConfig.cmake").exists()


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_pip(route: str) -> None:
    run(sys.executable, "-m", "venv", "venv")
    source = f"git+{URL}@{COMMIT}"
    if route == "wheel":
        run("git", "clone", URL, "checkout")
        run("git", "-C", "checkout", "checkout", COMMIT)
        run("venv/bin/pip", "wheel", "--no-deps", "./checkout", CMAKE_ARGS=QUICK)
        run("rm", "-rf", "checkout")
        [source] = map(str, Path().glob(f"clave-{VERSION}-*.whl"))
    run("venv/bin/pip", "install", source, CMAKE_ARGS=QUICK)

    assert run("venv/bin/python", "-I", "-c", JOB).stdout.split() == [*ANSWER, VERSION]
    assert run("venv/bin/clave", "eval", "2*iota(4,4) @ [0,3,6,9]").stdout.split() == ANSWER
    assert run("venv/bin/clave", "eval", "unknown", status=2).stdout == ""
    [package] = Path("venv").resolve().glob("lib/*/site-packages/clave")
    assert (package / "py.typed").exists()
    assert (package / "_core.pyi").exists()
    for program in package / "bin/clave", *package.glob("_core*.so"):
        assert str(package) in run("ldd", program).stdout
