"""A driver whose builds fail for reasons that pass."""

from pathlib import Path

import pytest
from preloading import preloaded
from programs import clave, refusal

SHIM = r"""
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>
#include <cstdlib>
#include <cstring>
#include <string>

#define REAL(name) reinterpret_cast<decltype(&name)>(dlsym(dlopen("libOpenCL.so.1", RTLD_NOW), #name))

static cl_program failed;

// The first FAILURES builds of source that holds FAILING fail, with the log LOG.
cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
                      void (*notify)(cl_program, void*), void* data) {
    static int left = std::atoi(getenv("FAILURES"));
    std::string source(1 << 20, '\0');
    REAL(clGetProgramInfo)(program, CL_PROGRAM_SOURCE, source.size(), source.data(), nullptr);
    failed = source.find(getenv("FAILING")) != std::string::npos && left-- > 0 ? program : nullptr;
    if (failed) return CL_BUILD_PROGRAM_FAILURE;
    return REAL(clBuildProgram)(program, count, devices, options, notify, data);
}

cl_int clGetProgramBuildInfo(cl_program program, cl_device_id device, cl_program_build_info key, size_t size,
                             void* value, size_t* written) {
    if (program != failed) return REAL(clGetProgramBuildInfo)(program, device, key, size, value, written);
    if (value) std::strcpy(static_cast<char*>(value), getenv("LOG"));
    if (written) *written = std::strlen(getenv("LOG")) + 1;
    return CL_SUCCESS;
}
"""
SOURCE = """typedef struct {
#ifdef WIDE
    long a;
#else
    int a;
#endif
    short b;
} Pair;
kernel void k(global int* out, Pair pair) { out[0] = pair.b * 21; }
"""
RUN = ("run", "k.cl", "--global", "1", "out=[0]", "pair=[0,2]", "--print", "out")
# A word from each of the probes: for types, for conditions and for fields.
PROBES = ["CLAVE_WHICH", "CLAVE_BRANCH", "__builtin_offsetof"]


@pytest.fixture(scope="module")
def shimmed(tmp_path_factory: pytest.TempPathFactory) -> dict[str, str]:
    return preloaded(SHIM, tmp_path_factory.mktemp("shim"))


@pytest.fixture(autouse=True)
def empty_cache(in_a_scratch_folder: None, monkeypatch: pytest.MonkeyPatch) -> None:
    Path("k.cl").write_text(SOURCE)
    monkeypatch.setenv("CLAVE_CACHE_DIR", str(Path("cache").resolve()))
    monkeypatch.delenv("CLAVE_CACHE_SIZE", raising=False)


@pytest.mark.parametrize("word", PROBES)
def test_a_failed_probe_never_weakens_a_check(shimmed: dict[str, str], word: str) -> None:
    fault = {"FAILING": word, "LOG": "error: unable to open output file", **shimmed}
    message = refusal(*RUN, status=3, FAILURES="1000", **fault)
    assert "cannot be checked" in message
    assert "unable to open output file" in message
    assert clave(*RUN, FAILURES="2", **fault) == "42\n"


@pytest.mark.parametrize(
    ("word", "log"), [("Pair", ""), ("CLAVE_WHICH", "error: clave_questions:9:1: expected '}'")]
)
def test_one_failure_leaves_no_mark(shimmed: dict[str, str], word: str, log: str) -> None:
    assert clave(*RUN, FAILING=word, FAILURES="1", LOG=log, **shimmed) == "42\n"
    assert "struct of 8 bytes" in clave("build", "k.cl", "--json")


def test_a_built_in_kernel_is_tried_again(shimmed: dict[str, str]) -> None:
    fault = {"FAILING": "clave_elementwise", "LOG": "Device failed to build the program", **shimmed}
    assert "cannot compile" in refusal("eval", "iota(3) * 2", status=3, FAILURES="1000", **fault)
    assert clave("eval", "iota(3) * 2", FAILURES="2", **fault) == "0 2 4\n"
