"""Guards against drivers that may not be installed, seen through a library that imitates or watches them."""

import re
from pathlib import Path

import pytest
from preloading import preloaded
from programs import BUILD, CLAVE, ROOT, clave, refusal, run

SHIM = r"""
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <set>

#define REAL(name) reinterpret_cast<decltype(&name)>(dlsym(dlopen("libOpenCL.so.1", RTLD_NOW), #name))

// Writes a line about a call if WATCH names its topic.
template <class... Values>
static void note(const char* topic, const char* format, Values... values) {
    if (!getenv("WATCH") || strcmp(getenv("WATCH"), topic) != 0) return;
    flockfile(stderr);
    fprintf(stderr, format, values...);
    fputc('\n', stderr);
    funlockfile(stderr);
}

static cl_int answer(const char* text, void* value, size_t* written) {
    if (value) strcpy(static_cast<char*>(value), text);
    if (written) *written = strlen(text) + 1;
    return CL_SUCCESS;
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info key, size_t size, void* value,
                         size_t* written) {
    if (key == CL_PLATFORM_NAME && getenv("AS_POCL"))
        return answer("Portable Computing Language", value, written);
    if (key == CL_PLATFORM_NAME && getenv("AS_NVIDIA")) return answer("NVIDIA CUDA", value, written);
    return REAL(clGetPlatformInfo)(platform, key, size, value, written);
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info key, size_t size, void* value, size_t* written) {
    if (key == CL_DRIVER_VERSION && getenv("AS_POCL")) return answer(getenv("AS_POCL"), value, written);
    if (key == CL_DEVICE_EXTENSIONS && getenv("HOST_BUFFERS"))
        return answer("cl_nv_create_buffer", value, written);
    return REAL(clGetDeviceInfo)(device, key, size, value, written);
}

// Whether a buffer is one of NVIDIA's host buffers, after adding or removing it if `change` is 1 or -1.
static bool is_host_buffer(cl_mem buffer, int change = 0) {
    static auto& mutex = *new std::mutex;
    static auto& buffers = *new std::set<cl_mem>;
    const std::lock_guard<std::mutex> lock(mutex);
    if (change > 0) buffers.insert(buffer);
    if (change < 0) buffers.erase(buffer);
    return buffers.count(buffer) != 0;
}

static cl_mem create_buffer_nv(cl_context context, cl_mem_flags flags, cl_bitfield place, size_t size,
                               void* host, cl_int* status) {
    note("pinning", "%s", place == 1 ? "on-the-host" : "on-the-device");
    cl_mem buffer = REAL(clCreateBuffer)(context, flags | CL_MEM_ALLOC_HOST_PTR, size, host, status);
    is_host_buffer(buffer, 1);
    note("leaks", "%s", "made");
    return buffer;
}

void* clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char* name) {
    if (strcmp(name, "clCreateBufferNV") == 0) return reinterpret_cast<void*>(create_buffer_nv);
    return REAL(clGetExtensionFunctionAddressForPlatform)(platform, name);
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device,
                                      cl_command_queue_properties properties, cl_int* status) {
    note("queues", "%s", properties & CL_QUEUE_PROFILING_ENABLE ? "timed" : "plain");
    return REAL(clCreateCommandQueue)(context, device, properties, status);
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void* host, cl_int* status) {
    note("sizes", "buffer %zu", size);
    if (flags & CL_MEM_ALLOC_HOST_PTR) note("pinning", "%s", "on-both");
    return REAL(clCreateBuffer)(context, flags, size, host, status);
}

cl_mem clCreateSubBuffer(cl_mem whole, cl_mem_flags flags, cl_buffer_create_type type, const void* region,
                         cl_int* status) {
    note("views", "%s", "sub-buffer");
    return REAL(clCreateSubBuffer)(whole, flags, type, region, status);
}

cl_int clReleaseMemObject(cl_mem memory) {
    cl_mem whole = nullptr;
    REAL(clGetMemObjectInfo)(memory, CL_MEM_ASSOCIATED_MEMOBJECT, sizeof whole, &whole, nullptr);
    if (whole) note("views", "%s", "release");
    is_host_buffer(memory, -1);
    return REAL(clReleaseMemObject)(memory);
}

cl_int clFinish(cl_command_queue queue) {
    note("views", "%s", "wait");
    return REAL(clFinish)(queue);
}

#define QUEUED cl_uint count, const cl_event *after, cl_event *event

cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem to, const void* pattern, size_t width, size_t at,
                           size_t size, QUEUED) {
    note("sizes", "fill %zu", size);
    if (getenv("FAIL_AT_FIRST_USE")) return CL_MEM_OBJECT_ALLOCATION_FAILURE;
    return REAL(clEnqueueFillBuffer)(queue, to, pattern, width, at, size, count, after, event);
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem to, cl_bool wait, size_t at, size_t size,
                            const void* from, QUEUED) {
    note("sizes", "write %zu", size);
    if (getenv("FAIL_AT_FIRST_USE")) return CL_MEM_OBJECT_ALLOCATION_FAILURE;
    return REAL(clEnqueueWriteBuffer)(queue, to, wait, at, size, from, count, after, event);
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem from, cl_bool wait, size_t at, size_t size,
                           void* to, QUEUED) {
    note("sizes", "read %zu", size);
    return REAL(clEnqueueReadBuffer)(queue, from, wait, at, size, to, count, after, event);
}

cl_int clEnqueueCopyBuffer(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_at, size_t to_at,
                           size_t size, QUEUED) {
    note("sizes", "copy %zu", size);
    return REAL(clEnqueueCopyBuffer)(queue, from, to, from_at, to_at, size, count, after, event);
}

void* clEnqueueMapBuffer(cl_command_queue queue, cl_mem from, cl_bool wait, cl_map_flags flags, size_t at,
                         size_t size, QUEUED, cl_int* status) {
    note("sizes", "map %zu", size);
    if (is_host_buffer(from)) note("leaks", "%s", "mapped");
    return REAL(clEnqueueMapBuffer)(queue, from, wait, flags, at, size, count, after, event, status);
}

cl_int clEnqueueUnmapMemObject(cl_command_queue queue, cl_mem buffer, void* host, QUEUED) {
    if (is_host_buffer(buffer)) note("leaks", "%s", "unmapped");
    return REAL(clEnqueueUnmapMemObject)(queue, buffer, host, count, after, event);
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void* value) {
    cl_mem buffer = nullptr;
    if (value && size == sizeof buffer) memcpy(&buffer, value, size);
    if (is_host_buffer(buffer)) note("leaks", "%s", "passed");
    return REAL(clSetKernelArg)(kernel, index, size, value);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint rank, const size_t* offset,
                              const size_t* global, const size_t* local, QUEUED) {
    note("sizes", "launch %zu", global[0]);
    note("views", "%s", "launch");
    return REAL(clEnqueueNDRangeKernel)(queue, kernel, rank, offset, global, local, count, after, event);
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char** texts,
                                     const size_t* lengths, cl_int* status) {
    note("sources", "%s", texts[0]);
    return REAL(clCreateProgramWithSource)(context, count, texts, lengths, status);
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
                      void (*notify)(cl_program, void*), void* data) {
    note("options", "build %s", options);
    return REAL(clBuildProgram)(program, count, devices, options, notify, data);
}

cl_int clGetProgramBuildInfo(cl_program program, cl_device_id device, cl_program_build_info key, size_t size,
                             void* value, size_t* written) {
    if (key == CL_PROGRAM_BUILD_LOG && getenv("BUILD_LOG"))
        return answer(getenv("BUILD_LOG"), value, written);
    return REAL(clGetProgramBuildInfo)(program, device, key, size, value, written);
}

cl_int clGetKernelArgInfo(cl_kernel kernel, cl_uint index, cl_kernel_arg_info key, size_t size, void* value,
                          size_t* written) {
    if (getenv("NO_ARGUMENT_INFO")) return CL_KERNEL_ARG_INFO_NOT_AVAILABLE;
    if (key == CL_KERNEL_ARG_TYPE_NAME && index == 1 && getenv("SECOND_TYPE"))
        return answer(getenv("SECOND_TYPE"), value, written);
    return REAL(clGetKernelArgInfo)(kernel, index, key, size, value, written);
}
"""

CASES = BUILD / "tests/process_cases"
LAUNCH = ("run", "k.cl", "--global", "1", "a=[0]", "--print", "a")
BUS = {"CLAVE_TESTING": "gpu_shape=1,unified_memory=0"}
Environment = dict[str, str]


@pytest.fixture(scope="module")
def shimmed(tmp_path_factory: pytest.TempPathFactory) -> Environment:
    return preloaded(SHIM, tmp_path_factory.mktemp("shim"))


@pytest.fixture
def uncached(shimmed: Environment) -> Environment:
    """Every build reaches the driver, and k.cl is there to be built."""
    Path("k.cl").write_text("kernel void k(global int* a, signed char c) { a[0] = c; }")
    return shimmed | {"CLAVE_CACHE_SIZE": "0"}


@pytest.mark.parametrize("testing", ["", "gpu_shape=1,unified_memory=0"])
def test_size_zero_never_reaches_the_driver(shimmed: Environment, testing: str) -> None:
    calls = run(CASES, "empty", WATCH="sizes", CLAVE_TESTING=testing, **shimmed).stderr.splitlines()
    assert "write 8" in calls
    assert [call for call in calls if call.endswith(" 0")] == []


def test_a_buffer_that_fails_at_first_use_fails_as_it_is_made(shimmed: Environment) -> None:
    assert "cannot allocate" in refusal("eval", "[1, 2]", status=3, FAIL_AT_FIRST_USE="1", **BUS, **shimmed)


def test_every_build_names_the_standard_and_keeps_warnings(uncached: Environment) -> None:
    Path("k.cl").write_text("typedef int whole; kernel void k(global whole* a) { a[0] += 1; }")
    result = run(CLAVE, "run", "k.cl", "--global", "1", "a=iota(1)", WATCH="options", **uncached)
    builds = [line.split() for line in result.stderr.splitlines() if line.startswith("build ")]
    assert len(builds) >= 3  # the user's, the probe of its types, and one of Clave's own
    assert [options for options in builds if "-cl-std=CL1.2" not in options or "-w" in options] == []


def test_a_stored_program_needs_no_argument_info(uncached: Environment) -> None:
    cached = uncached | {"CLAVE_CACHE_SIZE": "1G", "CLAVE_CACHE_DIR": "cache"}
    assert clave(*LAUNCH, "c=1", **cached) == "1\n"
    assert clave(*LAUNCH, "c=2", NO_ARGUMENT_INFO="1", **cached) == "2\n"
    assert "'c'" in refusal(*LAUNCH, "c=128", NO_ARGUMENT_INFO="1", **cached)


def test_signed_char_may_keep_its_name(uncached: Environment) -> None:
    assert clave(*LAUNCH, "c=-128", SECOND_TYPE="signed char", **uncached) == "-128\n"
    assert "'signed char'" in refusal(*LAUNCH, "c=128", SECOND_TYPE="signed char", **uncached)


def test_the_chatter_of_a_clean_build_is_dropped(uncached: Environment) -> None:
    log = """Compilation started
Compilation done
Linking started
Linking done
Device build started
Options used by backend compiler: -cl-std=CL1.2
Device build done
Kernel "k" was successfully vectorized (8)
Done.
(): Warning: Function k is a kernel, so overriding noinline attribute. It may be inlined when called.
something else
"""
    assert run(CLAVE, "build", "k.cl", BUILD_LOG=log, **uncached).stderr == "something else\n"


def test_a_changed_header_changes_the_source_that_the_driver_sees(uncached: Environment) -> None:
    Path("k.cl").write_text('#include "value.h"\nkernel void k(global int* a) { a[0] = VALUE; }')
    sources = []
    for value in (1, 1, 2):
        Path("value.h").write_text(f"#define VALUE {value}\n")
        sources.append(run(CLAVE, "build", "k.cl", WATCH="sources", **uncached).stderr)
    assert sources[0] == sources[1] != sources[2]


@pytest.mark.parametrize("version", ["3.1", "7.1"])
def test_a_newer_pocl_gets_copies_for_views(uncached: Environment, version: str) -> None:
    notes = run(CASES, "views", WATCH="views", AS_POCL=version, **uncached).stderr
    assert ("sub-buffer" in notes) == (version == "3.1")


def test_on_nvidia_only_written_arrays_get_sub_buffers_and_in_turn(shimmed: Environment) -> None:
    notes = run(CASES, "views", WATCH="views", AS_NVIDIA="1", **shimmed).stderr.split()
    calls = notes[notes.index("begin") + 1 : notes.index("end")]
    launch = ["sub-buffer", "sub-buffer", "launch", "release", "release"]
    assert [call for call in calls if call != "wait"] == launch * 100
    assert {calls[i - 1] for i, call in enumerate(calls) if call in ("sub-buffer", "release")} == {"wait"}


def test_on_nvidia_a_view_needs_no_room_for_a_copy(shimmed: Environment) -> None:
    small = "global_memory=8388608,max_allocation=8388608"
    notes = run(CASES, "large_view", WATCH="views", AS_NVIDIA="1", CLAVE_TESTING=small, **shimmed).stderr
    assert "sub-buffer" in notes


def test_across_a_bus_a_buffer_is_mapped_whole_or_copied(shimmed: Environment) -> None:
    calls = run(CASES, "mappings", WATCH="sizes", **BUS, **shimmed).stderr.splitlines()
    sizes = [int(call.split()[1]) for call in calls if call.startswith("map ")]
    # The ring's pinned chunks are mapped too, and are powers of two.
    assert [size for size in sizes if size.bit_count() > 1] == [401408] * 4


def test_a_newer_pocl_is_told_of_images(uncached: Environment) -> None:
    options = run(CLAVE, "build", "k.cl", WATCH="options", AS_POCL="7.1", **uncached).stderr.split()
    assert "-D__opencl_c_images=1" in options


def test_pinned_memory_stays_on_the_host_where_it_can(shimmed: Environment) -> None:
    notes = run(CASES, "frames", WATCH="pinning", HOST_BUFFERS="1", **BUS, **shimmed).stderr.split()
    assert set(notes) == {"on-the-host", "again"}


def test_nvidias_host_buffers_are_mapped_once_and_never_unmapped(shimmed: Environment) -> None:
    """Anything else leaks there, and a kernel must not be given a buffer that is mapped."""
    notes = run(CASES, "pinned_memory", WATCH="leaks", HOST_BUFFERS="1", **BUS, **shimmed).stderr.split()
    assert len(notes) > 2 * 3
    assert notes == ["made", "mapped"] * (len(notes) // 2)


def test_the_queues_for_copies_keep_no_times(shimmed: Environment) -> None:
    queues = run(CASES, "frames", WATCH="queues", **BUS, **shimmed).stderr.split()
    assert queues == ["timed", "plain", "plain", "again"]


def test_the_manual_names_tests_that_exist() -> None:
    names = re.findall(r"`(test_\w+|[A-Z]\w+\.[A-Z]\w+)`", (ROOT / "docs/drivers.md").read_text())
    code = "".join(path.read_text() for kind in ("py", "cpp") for path in ROOT.glob(f"tests/*/*.{kind}"))
    defined = {
        *re.findall(r"def (test_\w+)", code),
        *map(".".join, re.findall(r"TEST\w*\((\w+), (\w+)", code)),
    }
    assert names
    assert [name for name in names if name not in defined] == []
