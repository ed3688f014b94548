"""What Clave asks of a driver at a launch, seen through a library that stands before the loader."""

from pathlib import Path

import pytest
from programs import BUILD, CLAVE, run

SHIM = r"""
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>
#include <cstdio>
#include <cstdlib>

#define REAL(name) reinterpret_cast<decltype(&name)>(dlsym(dlopen("libOpenCL.so.1", RTLD_NOW), #name))

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint rank, const size_t* offset,
                              const size_t* global, const size_t* local, cl_uint count, const cl_event* after,
                              cl_event* event) {
    static const auto real = REAL(clEnqueueNDRangeKernel);
    if (event != nullptr) std::fputs("event\n", stderr);
    return real(queue, kernel, rank, offset, global, local, count, after, event);
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void* host, cl_int* status) {
    if (getenv("BUFFERS")) std::fputs("buffer\n", stderr);
    return REAL(clCreateBuffer)(context, flags, size, host, status);
}

cl_int clGetEventInfo(cl_event event, cl_event_info key, size_t size, void* value, size_t* written) {
    const cl_int status = REAL(clGetEventInfo)(event, key, size, value, written);
    if (key == CL_EVENT_COMMAND_EXECUTION_STATUS && getenv("NEVER_RAN")) *static_cast<cl_int*>(value) = -1;
    return status;
}
"""


@pytest.fixture(scope="module")
def shimmed(tmp_path_factory: pytest.TempPathFactory) -> dict[str, str]:
    folder = tmp_path_factory.mktemp("shim")
    (folder / "shim.cpp").write_text(SHIM)
    run("c++", "-shared", "-fPIC", folder / "shim.cpp", "-o", folder / "shim.so")
    return {"LD_PRELOAD": str(folder / "shim.so"), "ASAN_OPTIONS": "verify_asan_link_order=0:detect_leaks=0"}


def test_a_kernel_that_never_ran_is_an_error(shimmed: dict[str, str]) -> None:
    Path("k.cl").write_text("kernel void fill(global int* a) { a[0] = 1; }")
    result = run(
        CLAVE, "run", "k.cl", "--global", "1", "a=[0]", "--print", "a", status=3, NEVER_RAN="1", **shimmed
    )
    assert result.stdout == ""
    assert "did not run kernel 'fill'" in result.stderr


def test_only_a_kernels_first_launch_has_an_event(shimmed: dict[str, str]) -> None:
    assert run(BUILD / "tests/process_cases", "fills", **shimmed).stderr == "event\n"


def test_only_the_first_frame_allocates(shimmed: dict[str, str]) -> None:
    staged = {"CLAVE_TESTING": "gpu_shape=1,unified_memory=0", "BUFFERS": "1"}
    first, later = run(BUILD / "tests/process_cases", "frames", **staged, **shimmed).stderr.split("again\n")
    assert "buffer" in first
    assert "buffer" not in later
