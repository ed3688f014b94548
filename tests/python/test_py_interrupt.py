"""Ctrl-C ends a long call. Each case is a process of its own, whose device stays busy for good."""

import sys
from pathlib import Path

import pytest
from programs import run

# No time is measured: the calls would never return by themselves.
PRELUDE = '''
import faulthandler, os, signal, threading
import clave, numpy as np

signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts with it ignored
device = clave.Device.best()
spin = device.build("""kernel void spin(global uint* a, ulong n) {
    uint x = *a;
    while (n--) x = x * x + (uint)n;
    *a = x;
}""").kernel("spin")
word = clave.array([3], "u4")
spin(1, word, 1)

def is_interrupted(call):
    faulthandler.dump_traceback_later(60, exit=True)
    try:
        threading.Timer(0.1, os.kill, [os.getpid(), signal.SIGINT]).start()
        call()
    except KeyboardInterrupt:
        return True
    return False
'''


def check(code: str) -> None:
    Path("case.py").write_text(f"{PRELUDE}\n{code}\nprint('done', flush=True)\nos._exit(0)\n")
    assert run(sys.executable, "-B", "case.py").stdout == "done\n"


def test_every_wait_ends() -> None:
    check("""
x = clave.array(np.arange(1 << 18, 0, -1, dtype="i4"))
index = clave.array([1, 0])
np.save("x.npy", np.arange(3))
waits = {
    "finish": device.finish,
    "event": lambda: device.mark().wait(),
    "download": lambda: np.asarray(x),
    "item": lambda: int(x[0]),
    "upload": lambda: clave.array([1, 2]),
    "map": x.map_read,
    "sum": lambda: int(clave.sum(x)),
    "sort": lambda: (clave.sort(x), device.finish()),
    "strided sort": lambda: (clave.sort(x[::2]), device.finish()),
    "gather": lambda: np.asarray(clave.gather(x, index)),
    "time": lambda: spin.time(1, word, 1),
    "load": lambda: clave.load("x.npy"),
    "save": lambda: clave.save("x.npy", x),
}
for wait in waits.values():
    wait()  # compiles
def loop():
    while True:
        spin(1, word, 1)
np.save("x.npy", np.arange(3))
spin(1, word, 2**63)
for name, wait in (waits | {"loop": loop, "full queue": loop}).items():
    assert is_interrupted(wait), name
assert np.load("x.npy").tolist() == [0, 1, 2]
""")


def test_the_terminals_signal_spares_a_compiler() -> None:
    """It reaches the driver's linker too. The kernels are new, so that no cache has them."""
    check("""
import secrets, time
os.setpgid(0, 0)
signal.signal(signal.SIGINT, lambda *_: None)
def press():
    while True:
        os.killpg(0, signal.SIGINT)
        time.sleep(0.002)
threading.Thread(target=press, daemon=True).start()
for _ in range(2):
    n = secrets.randbits(31)
    device.build(f"kernel void k(global uint* a) {{ *a = {n}; }}").kernel("k")(1, word)
    assert int(word[0]) == n
""")


@pytest.mark.parametrize("name", ["old.csv", "old.mtx.gz"])
def test_a_save_leaves_the_old_file_and_a_working_device(name: str) -> None:
    Path(name).write_text("old")
    check(f"""
many = clave.array(np.zeros((1 << 26, 1), "i1"))
assert is_interrupted(lambda: clave.save({name!r}, many))
assert np.asarray(clave.array([1, 2])).tolist() == [1, 2]
""")
    assert Path(name).read_text() == "old"
    assert {path.name for path in Path().iterdir()} == {"case.py", name}


def test_a_wait_for_a_pipe_ends_at_ctrl_c_and_outlasts_other_signals() -> None:
    check("""
import time
os.mkfifo("pipe.csv")
assert is_interrupted(lambda: clave.load("pipe.csv"))
silent = os.open("pipe.csv", os.O_RDWR)
assert is_interrupted(lambda: clave.load("pipe.csv"))
os.close(silent)

signal.signal(signal.SIGUSR1, lambda *_: None)
def disturb():
    time.sleep(0.1)
    signal.pthread_kill(threading.main_thread().ident, signal.SIGUSR1)
def write():
    disturb()
    with open("pipe.csv", "wb", buffering=0) as pipe:
        for part in b"1,2", b"5\\n3,4\\n":
            pipe.write(part)
            disturb()
threading.Thread(target=write).start()
assert np.asarray(clave.load("pipe.csv")).tolist() == [[1, 25], [3, 4]]
""")
