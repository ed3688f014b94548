"""The package as a whole: its types and documentation, errors, threads and exit."""

import ast
import builtins
import graphlib
import inspect
import re
import sys
import threading
from collections.abc import Callable
from pathlib import Path

import clave
import clave.opencl
import numpy as np
import pyopencl
import pytest
from comparing import refused
from programs import ROOT, VERSION, run

SPIN = "kernel void spin(global uint* a, uint n) { while (n--) *a = *a * *a + n; }"
NAMES = {name for name in vars(clave) if name[0] != "_"} - {"numpy", "opencl"}
PUBLIC = [(clave, name) for name in NAMES] + [(clave.opencl, name) for name in clave.opencl.__all__]


def test_version_and_command() -> None:
    assert clave.__version__ == VERSION
    assert run(sys.executable, "-B", "-m", "clave", "--version").stdout == f"clave {VERSION}\n"


def declarations(path: Path) -> list[str]:
    nodes = ast.parse(path.read_text()).body
    return [ast.unparse(node) for node in nodes if not isinstance(node, ast.Import | ast.ImportFrom)]


def test_the_cores_stub_is_what_nanobind_writes() -> None:
    run(sys.executable, "-B", "-m", "nanobind.stubgen", "-q", "-m", "clave._core", "-o", "_core.pyi")
    assert declarations(Path(clave.__file__).with_name("_core.pyi")) == declarations(Path("_core.pyi"))


def test_the_stub_of_the_operations_is_current() -> None:
    Path("new.pyi").write_text(run(sys.executable, "-B", ROOT / "scripts/python_stub.py").stdout)
    assert declarations(Path(clave.__file__).with_name("_signatures.pyi")) == declarations(Path("new.pyi"))


def test_each_operation_of_the_registry_is_a_function() -> None:
    for operation in clave._core.Operation.all():
        assert getattr(clave, operation.name).__doc__.startswith(operation.summary)
    for name, signature in {
        "logaddexp": "(a, b, *, out=None)",
        "zeros": "(shape, dtype=None, *, device=None)",
        "sum": "(values, axis=None, *, keepdims=False, out=None)",
        "sort": "(keys, axis=None, *, descending=False, less=None)",
    }.items():
        assert str(inspect.signature(getattr(clave, name))) == signature


def test_the_modules_import_each_other_in_one_direction() -> None:
    needs: dict[str, set[str]] = {}
    for path in (ROOT / "python/clave").glob("*.py"):
        tree = ast.parse(path.read_text())
        imports = [node for node in ast.walk(tree) if isinstance(node, ast.Import | ast.ImportFrom)]
        assert path.stem == "__init__" or all(node in tree.body for node in imports), path
        own = [node for node in imports if isinstance(node, ast.ImportFrom) and node.level == 1]
        needs[path.stem] = {node.module or name.name for node in own for name in node.names}
    order = list(graphlib.TopologicalSorter(needs).static_order())  # refuses a circle
    assert order.index("_kernels") < order.index("_device") < order.index("_array")


def test_each_name_is_exported_and_has_a_type() -> None:
    assert NAMES - vars(builtins).keys() - {"random"} == set(clave.__all__)
    assert Path(clave.__file__).with_name("py.typed").exists()


def test_each_name_is_documented() -> None:
    manual = set(re.findall(r"\w+", (ROOT / "docs/python.md").read_text()))
    operations = {operation.name for operation in clave._core.Operation.all()}
    for module, name in PUBLIC:
        thing = getattr(module, name)
        assert thing.__doc__, name
        assert name in manual or name in operations
        for member, value in vars(thing).items() if inspect.isclass(thing) else ():
            if member[0] != "_" and isinstance(value, property | staticmethod | type(lambda: 0)):
                assert getattr(thing, member).__doc__, (name, member)
                assert member in manual, (name, member)


@pytest.mark.parametrize("heading", ["# Python", "## Compiled functions", "## Moving arrays", "## Profiling"])
def test_the_manuals_examples_run(heading: str, capsys: pytest.CaptureFixture[str]) -> None:
    section = (ROOT / "docs/python.md").read_text().split(heading)[1]
    example = section.split("```python\n")[1].split("```")[0]
    exec(example, {"np": np, "clave": clave})
    assert capsys.readouterr().out.splitlines() == re.findall(r"print\(.*# (.*)", example)


def test_devices_and_events() -> None:
    device = clave.Device.best()
    assert device.info in clave.devices()
    assert {device, clave.Device.open(device.info.id), clave.zeros(1).device} == {device}
    start, end = device.mark(), device.mark()
    end.wait()
    assert end.done()
    assert end.seconds_since(start) >= 0
    for info in clave.devices():
        if info != device.info:
            elsewhere = clave.array([1], device=clave.Device.open(info.id))
            assert (elsewhere + np.array([1])).device.info == info
            with refused("device"):
                elsewhere + clave.array([1])


def test_the_cache(monkeypatch: pytest.MonkeyPatch, tmp_path: Path) -> None:
    monkeypatch.setenv("CLAVE_CACHE_DIR", str(tmp_path))
    monkeypatch.setenv("CLAVE_CACHE_SIZE", "100000000")
    code = f"import clave; clave.Device.best().build({SPIN!r}); print(clave.cache_info().entries > 0)"
    code += "; clave.clear_cache(); print(clave.cache_info()[:2])"
    assert run(sys.executable, "-B", "-c", code).stdout == f"True\n({str(tmp_path)!r}, 0)\n"


def test_a_build_near_the_limit_on_memory_maps_is_refused(tmp_path: Path) -> None:
    most = int(Path("/proc/sys/vm/max_map_count").read_text())
    if "PoCL 3." not in clave.Device.best().info.platform_version or most > 100_000:
        pytest.skip("it takes PoCL 3, and a limit that is quickly reached")
    code = f"""import clave, mmap
device = clave.Device.best()
device.build({SPIN!r})
maps = [mmap.mmap(-1, 1) for _ in range({most} - len(open("/proc/self/maps").readlines()) - 2000)]
try:
    for _ in range(20): device.build({SPIN!r})
except clave.DeviceError as error: print(error)
maps.clear()
device.build({SPIN!r})"""
    cache = {"CLAVE_CACHE_DIR": str(tmp_path), "CLAVE_CACHE_SIZE": "1G"}
    assert "vm.max_map_count" in run(sys.executable, "-B", "-c", code, **cache).stdout


def test_a_folder_that_pocl_loses_during_the_run_is_named(tmp_path: Path) -> None:
    if clave.Device.best().info.platform != "Portable Computing Language":
        pytest.skip("only PoCL needs a folder")
    folder = tmp_path / "pocl"
    code = f"""import clave, os
device = clave.Device.best()
os.rename("pocl", "gone")
open("pocl", "w").close()
try: device.build({SPIN!r})
except clave.DeviceError as error: print(error)"""
    done = run(sys.executable, "-B", "-c", code, POCL_CACHE_DIR=str(folder), CLAVE_CACHE_SIZE="0")
    assert f"cannot keep its kernels in '{folder}'" in done.stdout


def test_errors() -> None:
    with pytest.raises(clave.OutOfMemory) as caught:
        clave.zeros(2**50).compute()
    assert isinstance(caught.value, MemoryError)
    assert isinstance(caught.value, clave.Error)
    code = """import clave
try: clave.zeros(1)
except clave.DeviceError as error: print(error.status, error)"""
    no_drivers = {"OCL_ICD_VENDORS": f"{Path.cwd()}/", "OCL_ICD_FILENAMES": ""}
    assert "install" in run(sys.executable, "-B", "-c", code, **no_drivers).stdout
    code = "import clave; clave.Device.best().build('kernel void k(global int* a) { a[1] = 0; }')"
    code += ".kernel('k')(1, clave.zeros(1, 'i4'))"
    assert "clave.CheckError: k:" in run(sys.executable, "-B", "-c", code, status=1, CLAVE_CHECK="1").stderr


@pytest.mark.parametrize("wait", [np.asarray, lambda a: a.device.finish(), lambda a: a.map_read()])
def test_other_threads_run_during_a_wait(wait: Callable[[clave.Array], object]) -> None:
    # The queue is held up by an event that only the other thread completes.
    a = clave.array([7])
    queue = clave.opencl.queue()
    gate = pyopencl.UserEvent(queue.context)
    pyopencl.enqueue_barrier(queue, wait_for=[gate])
    opener = threading.Timer(0.05, gate.set_status, [pyopencl.command_execution_status.COMPLETE])
    opener.start()
    wait(a)
    assert gate.command_execution_status == pyopencl.command_execution_status.COMPLETE
    opener.join()


def test_exit_is_clean_with_live_arrays_queued_work_and_a_waiting_thread() -> None:
    code = f"""import clave, threading
a = clave.array([3], "u4")
spin = a.device.build({SPIN!r}).kernel("spin")
pending, mapped = clave.array([1]) + 1, clave.array([1]).map_write()
started = threading.Event()
def work():
    while True:
        spin(1, a, 1000)
        a.device.finish()
        started.set()
threading.Thread(target=work, daemon=True).start()
started.wait()
spin(1, a, 10**7)"""
    assert run(sys.executable, "-B", "-c", code).stderr == ""
