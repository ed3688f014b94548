"""clave doctor, on the machine's own drivers and on stand-ins that are registered in a temporary folder."""

import json
import os
import re
import shutil
from functools import cache
from pathlib import Path

import pytest
from preloading import preloaded
from programs import CLAVE, clave, on_library_path, refusal, run

# A driver with one platform. It runs START as it loads, and OPEN when a context is asked of it.
DRIVER = r"""
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_icd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static cl_icd_dispatch table;
static cl_icd_dispatch *platform = &table, *device = &table;

static cl_int give(const void* data, size_t size, size_t room, void* value, size_t* needed) {
    if (value) memcpy(value, data, size < room ? size : room);
    if (needed) *needed = size;
    return CL_SUCCESS;
}
static cl_int about_platform(cl_platform_id, cl_uint key, size_t room, void* value, size_t* needed) {
    const char* text = key == CL_PLATFORM_EXTENSIONS ? "cl_khr_icd" : "Stand-in";
    return give(text, strlen(text) + 1, room, value, needed);
}
static cl_int about_device(cl_device_id, cl_uint key, size_t room, void* value, size_t* needed) {
    const char* version = key == CL_DEVICE_VERSION            ? getenv("DUMMY_VERSION")
                          : key == CL_DEVICE_OPENCL_C_VERSION ? getenv("DUMMY_C_VERSION") : NULL;
    if (version) return *version ? give(version, strlen(version) + 1, room, value, needed) : CL_INVALID_VALUE;
    const cl_ulong gpu = CL_DEVICE_TYPE_GPU;
    if (key == CL_DEVICE_TYPE && getenv("DUMMY_VERSION")) return give(&gpu, sizeof gpu, room, value, needed);
    const cl_ulong ones[] = {1, 1, 1};
    if (key == CL_DEVICE_NAME) return give("Dummy", 6, room, value, needed);
    return give(ones, sizeof ones, room, value, needed);
}
static cl_int list_platforms(cl_uint, cl_platform_id* ids, cl_uint* count) {
    if (ids) *ids = (cl_platform_id)&platform;
    if (count) *count = PLATFORMS;
    return PLATFORMS ? CL_SUCCESS : CL_PLATFORM_NOT_FOUND_KHR;
}
static cl_int list_devices(cl_platform_id, cl_device_type, cl_uint, cl_device_id* ids, cl_uint* count) {
    if (ids) *ids = (cl_device_id)&device;
    if (count) *count = DEVICES;
    return DEVICES ? CL_SUCCESS : CL_DEVICE_NOT_FOUND;
}
static cl_context open_context(const cl_context_properties*, cl_uint, const cl_device_id*,
                               void (*)(const char*, const void*, size_t, void*), void*, cl_int* status) {
    OPEN;
    *status = CL_DEVICE_NOT_AVAILABLE;
    return NULL;
}
void* clGetExtensionFunctionAddress(const char* name) {
    if (!strcmp(name, "clGetPlatformInfo")) return (void*)about_platform;
    return strcmp(name, "clIcdGetPlatformIDsKHR") ? NULL : (void*)list_platforms;
}
__attribute__((constructor)) static void start() {
    table.clGetPlatformInfo = about_platform;
    table.clGetDeviceInfo = about_device;
    table.clGetDeviceIDs = list_devices;
    table.clCreateContext = open_context;
    START;
}
"""
AWKWARD = "it's $(touch pwned) `touch pwned` \\c"


def library(path: str, source: str, *options: object) -> Path:
    file = Path(path).absolute()
    file.parent.mkdir(exist_ok=True)
    Path("source.cpp").write_text(source)
    run(os.environ.get("CXX", "c++"), "-shared", "-fPIC", "source.cpp", "-o", file, *options)
    return file


def driver(path: str = "libdummy.so", *options: object, **macros: object) -> Path:
    macros = {"PLATFORMS": 1, "DEVICES": 0, "START": "", "OPEN": ""} | macros
    return library(path, DRIVER, *(f"-D{name}={value}" for name, value in macros.items()), *options)


def doctor(*arguments: object, status: int = 3, **environment: str) -> str:
    result = run(CLAVE, "doctor", *arguments, status=status, **environment)
    assert result.stderr == ""
    return result.stdout


def obey(report: str, finding: str) -> None:
    """Run the first command that the report suggests after a finding."""
    command = re.search(r"^ +\$ (.*)$", report[report.index(finding) :], re.MULTILINE)
    assert command
    assert not command[1].startswith("sudo")
    assert "| sudo" not in command[1]
    run("sh", "-c", command[1])
    assert not Path("pwned").exists()


@cache
def has_ocl_icd() -> bool:
    """Only ocl-icd takes a library in OCL_ICD_VENDORS."""
    stand_in = driver("libwitness.so", START="_exit(7)")
    script = '"$0" devices >/dev/null 2>&1; echo $?'
    return run("sh", "-c", script, CLAVE, OCL_ICD_VENDORS=str(stand_in)).stdout == "7\n"


@pytest.fixture(autouse=True)
def leave_no_trace(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.delenv("CLAVE_DEVICE", raising=False)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path.parent / "cache"))


@pytest.fixture
def vendors(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Path:
    """An empty folder, as the loader's only source of drivers."""
    folder = tmp_path / AWKWARD
    folder.mkdir()
    monkeypatch.setenv("OCL_ICD_VENDORS", f"{folder}/")
    monkeypatch.delenv("OCL_ICD_FILENAMES", raising=False)
    return folder


@pytest.fixture
def pocl() -> str:
    for device in json.loads(clave("devices", "--json")):
        if device["platform"] == "Portable Computing Language" and device["kind"] == "cpu":
            return device["id"]
    pytest.skip("PoCL is absent")


def test_every_device_passes_and_advice_is_no_failure() -> None:
    report = doctor(status=0, CLAVE_DEVICE="abacus")
    for device in json.loads(clave("devices", "--json")):
        assert f"{device['id']}  {device['name']} ({device['platform']}) passes" in report
    assert "no device matches CLAVE_DEVICE='abacus'" in report
    assert "$ unset CLAVE_DEVICE" in report
    assert "long loops" not in report


def test_bad_usage() -> None:
    result = run(CLAVE, "doctor", "--device", "abacus", status=2)
    assert "no device matches 'abacus'" in result.stderr
    assert "Drivers" in result.stdout
    assert "self-test" not in result.stdout
    for seconds in ["0", "nan", "soon"]:
        assert "--timeout" in refusal("doctor", "--timeout", seconds)


def test_a_loader_that_does_not_load(tmp_path: Path) -> None:
    Path("libOpenCL.so.1").write_text("junk" * 100)
    report = doctor(LD_LIBRARY_PATH=on_library_path(tmp_path))
    assert f"{tmp_path}/libOpenCL.so.1: invalid ELF header" in report
    assert "ocl-icd-libopencl1" in report


def test_no_driver(vendors: Path) -> None:
    report = doctor("--device", "gpu")
    assert f"{vendors}/ has no .icd file" in report
    assert "there is no OpenCL device" in report
    assert "pocl-opencl-icd" in report
    assert "$ unset OCL_ICD_VENDORS" in doctor(OCL_ICD_VENDORS=str(vendors / "absent"))


def test_faulty_icd_files_are_mended_by_the_commands_given(vendors: Path) -> None:
    good = driver(f"{AWKWARD}/libdummy.so")
    forms = {"crlf": "{}\r\n", "blank": "{} \t\n", "mark": "\ufeff{}\n", "late": "\n{}\n", "bare": "{}"}
    for name, form in (forms | {"empty": "", "newline": "\n"}).items():
        (vendors / f"{name}.icd").write_bytes(form.format(good).encode())
    (vendors / "link.icd").symlink_to("nowhere")
    report = doctor()
    assert "link.icd cannot be read" in report
    assert f"bare.icd: {good} loads, but offers no device" in report
    for finding in ["crlf.icd has CRLF", "blank.icd has stray", "mark.icd has stray", "late.icd has stray"]:
        obey(report, finding)
    for finding in ["empty.icd is empty", "newline.icd is empty"]:
        obey(report, finding)
    report = doctor()
    assert "is empty" not in report
    assert report.count(f".icd: {good} loads") == len(forms)


def test_faulty_libraries(vendors: Path, tmp_path: Path) -> None:
    gone = library("libgone.so", "", "-Wl,-soname,libgone.so")
    needy = driver("libneedy.so", "-Wl,--no-as-needed", gone)
    gone.unlink()
    Path("libjunk.so").write_text("junk" * 100)
    cases = {
        "libabsent.so": "is not found",
        needy: r"does not load\n +libgone.so: cannot open.*\n.*LD_LIBRARY_PATH",
        tmp_path / "libjunk.so": r"does not load\n.*invalid ELF header",
        library("libother.so", "int other;"): "is not an OpenCL driver",
        driver("libidle.so", PLATFORMS=0): "loads, but offers no platform",
    }
    for number, name in enumerate(cases):
        (vendors / f"{number}.icd").write_text(f"{name}\n")
    (vendors / "escape.icd").write_text("lib\x1b[2J.so\n")
    report = doctor()
    for number, (name, finding) in enumerate(cases.items()):
        assert re.search(f"{number}.icd: {re.escape(str(name))} {finding}", report), report
    assert r"lib\x1b[2J.so is not found" in report
    assert "\x1b" not in report


def test_known_drivers_are_registered_by_the_commands_given(vendors: Path, tmp_path: Path) -> None:
    names = ["libnvidia-opencl.so.1", "libpocl.so.2", "libigdrcl.so", "libintelocl.so", "libamdocl64.so"]
    names += ["libRusticlOpenCL.so.1"]
    stand_in = driver(DEVICES=1)
    for name in names:
        shutil.copy(stand_in, name)
    (vendors / "pocl.icd").write_text("libpocl.so.1.9\n")
    report = doctor(LD_LIBRARY_PATH=on_library_path(tmp_path))
    for name in names:
        obey(report, f"is installed but not registered: {name}, 1 device")
    assert (vendors / "pocl.icd").read_text() == "libpocl.so.1.9\n"
    report = doctor(LD_LIBRARY_PATH=on_library_path(tmp_path))
    assert "not registered" not in report
    assert report.count("Dummy (Stand-in)") == len(names)


def test_a_file_or_a_library_in_place_of_the_folder(vendors: Path) -> None:
    stand_in = driver()
    (vendors / "one.icd").write_text(f"{stand_in}\n")
    finding = f"{stand_in} loads" if has_ocl_icd() else "OCL_ICD_VENDORS is not a folder"
    assert finding in doctor(OCL_ICD_VENDORS=str(vendors / "one.icd"))
    assert finding in doctor(OCL_ICD_VENDORS=str(stand_in))
    assert finding in doctor(OCL_ICD_VENDORS="one.icd", OPENCL_VENDOR_PATH=str(vendors))
    assert finding in doctor(OCL_ICD_VENDORS="", OPENCL_VENDOR_PATH=str(vendors))


def test_a_final_slash_is_asked_for_just_where_the_loader_needs_it(vendors: Path) -> None:
    (vendors / "one.icd").write_text(f"{driver(DEVICES=1)}\n")
    report = doctor(OCL_ICD_VENDORS=str(vendors))
    assert ("ends in a slash" in report) == ("Dummy (Stand-in)" not in report)
    assert "ends in a slash" not in doctor()


def test_ocl_icd_filenames(vendors: Path) -> None:
    stand_in = driver(DEVICES=1)
    report = doctor(OCL_ICD_FILENAMES=f"libabsent.so:{stand_in}")
    if has_ocl_icd():
        assert "ocl-icd ignores it" in report
        assert "Dummy" not in report
        obey(report, f"not registered: {stand_in}")
        report = doctor()
    else:
        assert "OCL_ICD_FILENAMES: libabsent.so is not found" in report
    assert f"{stand_in}, 1 device" in report
    assert "Dummy (Stand-in)" in report


@pytest.mark.parametrize(
    ("fault", "finding"),
    [
        ("abort()", "crashed (Aborted)"),
        ("exit(0)", "exited with status 0"),
        ("pause()", "no answer in 0.7 s"),
    ],
)
def test_a_driver_that_fails_as_it_starts(vendors: Path, fault: str, finding: str) -> None:
    bad = driver("libbad.so", START=f'fputs("last words", stderr); {fault}')
    (vendors / "bad.icd").write_text(f"{bad}\n")
    (vendors / "good.icd").write_text(f"{driver(DEVICES=1)}\n")
    report = doctor("--timeout", 0.7 if fault == "pause()" else 30)
    assert re.search(rf"libbad.so fails while it starts\n +{re.escape(finding)}\n +last words", report)
    assert "libdummy.so, 1 device" in report
    assert f"the devices cannot be listed: {finding}" in report


def vendors_with_a_real_driver(request: pytest.FixtureRequest) -> Path:
    untested = run(CLAVE, "doctor", "--device", "abacus", status=2).stdout
    real = re.search(r"^  ok .*: (.*), \d+ devices?$", untested, re.MULTILINE)
    assert real
    vendors = request.getfixturevalue("vendors")
    (vendors / "real.icd").write_text(f"{real[1]}\n")
    return vendors


@pytest.mark.parametrize(
    ("version", "c_version", "words"),
    [
        ("OpenCL 1.1 Mesa 22.3.6", "OpenCL C 1.1 ", "OpenCL 1.1"),
        ("OpenCL 1.0 ", "", "OpenCL 1.0"),
        ("OpenCL 1.2 ", "OpenCL C 1.1 ", "OpenCL C 1.1"),
    ],
)
def test_a_gpu_under_opencl_1_2_is_never_chosen(
    request: pytest.FixtureRequest, version: str, c_version: str, words: str
) -> None:
    vendors = vendors_with_a_real_driver(request)
    (vendors / "old.icd").write_text(f"{driver(DEVICES=1, OPEN='abort()')}\n")
    old = {"DUMMY_VERSION": version, "DUMMY_C_VERSION": c_version}
    reason = f"Dummy (Stand-in) is left out: it has only {words}, and Clave needs 1.2"
    assert clave("eval", "[1, 2]", **old) == "1 2\n"
    assert "Dummy" not in clave("devices", **old)
    # With a newer version it is the best, and aborts as it opens.
    run(CLAVE, "eval", "[1, 2]", status=-6, DUMMY_VERSION="OpenCL 1.2 ", DUMMY_C_VERSION="OpenCL C 1.2 ")
    assert reason in refusal("eval", "[1, 2]", CLAVE_DEVICE="dummy", **old)
    (vendors / "real.icd").unlink()
    assert reason in refusal("eval", "[1, 2]", status=3, **old)
    assert "needs OpenCL 1.2" in doctor(**old)


def test_a_device_that_crashes_spares_the_others(request: pytest.FixtureRequest) -> None:
    vendors = vendors_with_a_real_driver(request)
    (vendors / "bad.icd").write_text(f"{driver(DEVICES=1, OPEN='abort()')}\n")
    report = doctor()
    assert re.search(r"Dummy \(Stand-in\) fails the self-test\n +a new kernel: crashed", report)
    passed = re.search(r"ok +(\d+:\d+) .* passes", report)
    assert passed
    report = doctor("--device", passed[1], status=0, CLAVE_DEVICE=passed[1])
    assert report.count("self-test") == 1
    assert f"chooses {passed[1]}" in report
    assert "'dummy' does not open: crashed" in doctor("--device", "dummy")


def test_pocl_without_a_linker(pocl: str, tmp_path: Path) -> None:
    script = 'PATH="$1" "$0" doctor --device "$2"; echo "status $?"'
    report = run("sh", "-c", script, CLAVE, tmp_path, pocl).stdout
    if report.endswith("status 0\n"):
        pytest.skip("this PoCL needs no linker on PATH")
    assert report.endswith("status 3\n")
    assert "PoCL needs the linker 'ld'" in report


def test_a_wrong_result_fails(pocl: str) -> None:
    # Every work-item then writes item 0.
    report = doctor("--device", pocl, POCL_EXTRA_BUILD_FLAGS="-Dget_global_id=get_global_offset")
    assert "a new kernel: a wrong result: item 1 is 2654435761," in report
    assert report.count("a wrong result") == 1


# A driver that miscompiles: in each source, the first text like SPOIL_n becomes WITH_n.
MISCOMPILER = r"""
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>
#include <cstdlib>
#include <string>

cl_program clCreateProgramWithSource(cl_context context, cl_uint, const char** texts, const size_t*,
                                     cl_int* status) {
    std::string source = texts[0];
    for (int n = 0; const char* old = getenv(("SPOIL_" + std::to_string(n)).c_str()); ++n) {
        if (const size_t at = source.find(old); at != std::string::npos)
            source.replace(at, std::string(old).size(), getenv(("WITH_" + std::to_string(n)).c_str()));
    }
    const char* text = source.c_str();
    const auto real = dlsym(dlopen("libOpenCL.so.1", RTLD_NOW), "clCreateProgramWithSource");
    return reinterpret_cast<decltype(&clCreateProgramWithSource)>(real)(context, 1, &text, nullptr, status);
}
"""


def miscompiling(folder: Path, *faults: tuple[str, str]) -> dict[str, str]:
    environment = preloaded(MISCOMPILER, folder) | {"CLAVE_CACHE_SIZE": "0", "CLAVE_TESTING": "gpu_shape=0"}
    for number, (old, new) in enumerate(faults):
        environment |= {f"SPOIL_{number}": old, f"WITH_{number}": new}
    return environment


def test_each_kind_of_operation_is_compared_with_the_host(pocl: str, tmp_path: Path) -> None:
    faults = {
        "sin": ("-0x1.55554ap-3f", "-0x1.55p-3f"),
        "sum": ("clave_combine_vectors(evens, odds)", "evens"),
        "exclusive_scan": ("results.s0 = last.sf", "results.s0 = last.se"),
        "sort": ("return key ^ flip;", "return key ^ flip ^ 0x80000000U;"),
        "matmul": ("for (int k = 0; k < length; ++k)", "for (int k = 1; k < length; ++k)"),
    }
    report = doctor("--device", pocl, **miscompiling(tmp_path, *faults.values()))
    assert re.findall(r"^ +(.*): a wrong result", report, re.MULTILINE) == list(faults)


def test_a_driver_that_ends_long_loops_is_reported(pocl: str, tmp_path: Path) -> None:
    limited = miscompiling(tmp_path, ("i < turns;", "i < min(turns, 65535u);"))
    assert "ends long loops early" in doctor("--device", pocl, status=0, **limited)
