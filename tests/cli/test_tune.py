"""clave bench, clave tune without a file, and the tuning file."""

import json
import os
import pty
import re
import signal
import subprocess
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
import pytest
from programs import CLAVE, ROOT, clave, refusal, run

FILE = Path("config/tuning.json")
CPU_SHAPE = "gpu_shape=0"


@pytest.fixture(autouse=True)
def own_configuration(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("CLAVE_CONFIG_DIR", str(FILE.parent))
    monkeypatch.setenv("CLAVE_TESTING", CPU_SHAPE)


def row(**changes: object) -> dict[str, Any]:
    """A row for this device that narrows the vectors of small element-wise kernels."""
    [device] = [each for each in json.loads(clave("devices", "--json")) if each["chosen"]]
    return {
        "device": device["name"],
        "platform": device["platform"],
        "driver": device["driver_version"],
        "compute_units": device["compute_units"],
        "kind": "cpu",
        "operation": "elementwise",
        "size_class": "small",
        "values": {"elementwise.vector_bytes": 32},
    } | changes


def store(content: object) -> None:
    FILE.parent.mkdir(exist_ok=True)
    FILE.write_text(content if isinstance(content, str) else json.dumps({"version": 1, "rows": content}))


def is_narrowed(items: int = 100) -> bool:
    result = run(CLAVE, "eval", f"iota({items}, dtype=float32) * 2", "--explain", "-o", "y.npy")
    assert np.load("y.npy")[-1] == 2 * (items - 1)
    return "float16" not in result.stderr


def test_a_row_applies_to_its_device_driver_and_sizes_alone() -> None:
    assert not is_narrowed()
    store([row(later_key=1)])
    assert is_narrowed()
    assert not is_narrowed(2**18)
    store(
        [
            row(device="another"),
            row(driver="PoCL 0.1"),
            row(compute_units=1000),
            row(operation="reduce", values={}),
        ]
    )
    assert not is_narrowed()


def test_a_released_file_still_opens() -> None:
    released = json.loads((ROOT / "tests/compat/tuning-1.json").read_text())
    store(json.dumps(released))
    assert f"has {len(released['rows'])} sound rows" in clave("doctor")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is not JSON"),
        ('{"version": 1, "rows": [{"dev', "is not JSON"),
        ("[" * 100_000, "nests deeper"),
        ("[]", 'lacks "version"'),
        ('{"version": 2, "rows": []}', "from a later Clave"),
    ],
    ids=["empty", "cut", "deep", "list", "newer"],
)
def test_a_damaged_file_stops_nothing_and_the_doctor_names_it(content: str, message: str) -> None:
    store(content)
    assert clave("eval", "1 + 1") == "2\n"
    assert message in clave("doctor")


def test_a_file_of_many_rows_or_keys_is_read_in_linear_time() -> None:
    store([{}] * 300_000 + [row() | dict.fromkeys(map(str, range(200_000)), 0)])
    assert is_narrowed()


def test_a_bad_row_spoils_no_other() -> None:
    values = [{"elementwise.vector_bytes": 3}, {"elementwise.vector_bytes": "32"}, {"gpu_shape": 1}]
    store([row(), *(row(values=each) for each in values), 7])
    assert is_narrowed()
    report = clave("doctor")
    assert "has 1 sound row" in report
    assert "row 2: elementwise.vector_bytes is 3, and not one of [32,64]" in report
    assert "row 4: 'gpu_shape' is no parameter of elementwise" in report
    assert "row 5:" in report


def test_tuning_keeps_other_rows_and_stores_what_it_reports() -> None:
    foreign = row(device="another", note="kept")
    store([foreign])
    result = run(
        CLAVE,
        "tune",
        "--only",
        "sparse",
        "--budget",
        "4",
        "--json",
        CLAVE_TESTING=f"{CPU_SHAPE},global_memory=67108864",
    )
    searches = json.loads(result.stdout)["searches"]
    assert [(each["operation"], each["size_class"]) for each in searches] == [
        ("sparse", size) for size in ("large", "medium", "small")
    ]
    assert searches[0]["tried"] >= 1
    assert all(each["skipped"] == 0 and (each["gain"] > 1) == bool(each["values"]) for each in searches)
    first, *found = json.loads(FILE.read_text())["rows"]
    assert first == foreign
    assert {each["size_class"]: each["values"] for each in found} == {
        each["size_class"]: each["values"] for each in searches if each["values"]
    }


def test_ctrl_c_ends_the_search_and_a_damaged_file_is_set_aside() -> None:
    store("{oops")
    terminal, its_end = pty.openpty()
    environment = os.environ | {"CLAVE_TESTING": f"{CPU_SHAPE},global_memory=67108864"}
    command = [CLAVE, "tune", "--json", "--budget", "1000"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=its_end, env=environment, start_new_session=True
    ) as process:
        os.close(its_end)
        shown = b""
        while b"% tuning" not in shown:
            shown += os.read(terminal, 1000)
        os.killpg(process.pid, signal.SIGINT)
        searches = json.loads(process.communicate(timeout=300)[0])["searches"]
    os.close(terminal)
    assert process.returncode == 0
    assert searches[0]["tried"] >= 1
    assert searches[-1]["tried"] == 0
    assert b"tuning.json.damaged" in shown
    assert Path("config/tuning.json.damaged").read_text() == "{oops"


def test_refusals() -> None:
    assert "there are elementwise, reduce" in refusal("tune", "--only", "scna")
    assert "--try requires FILE" in refusal("tune", "--try", "A=1")
    assert "FILE requires --global" in refusal("tune", "k.cl", "--try", "A=1")
    assert "from 4096 to" in refusal("bench", "--items", "5")
    assert ".svg" in refusal("bench", "--plot", "chart.png")
    store('{"version": 2}')
    assert "from a later Clave" in refusal("tune")
    assert FILE.read_text() == '{"version": 2}'


def test_bench_gives_shares_of_its_limits_and_a_chart() -> None:
    peer = {"name": "scan", "value": 1.5, "unit": "GB/s", "by": "<b>&'"}
    Path("peers.json").write_text(json.dumps({"version": 1, "device": "other", "operations": [peer]}))
    report = json.loads(
        clave("bench", "--items", "4096", "--json", "--plot", "c.svg", "--beside", "peers.json")
    )
    limits = {each["name"]: each["value"] for each in report["limits"]}
    assert {"copy", "arithmetic", "upload, pinned", "launch and wait"} <= limits.keys()
    for each in report["operations"]:
        assert each["value"] > 0
        assert each["share"] == pytest.approx(each["value"] / limits[each["limit"]])
    texts = [each.text or "" for each in ElementTree.parse("c.svg").iter()]
    assert {each["name"] for each in report["operations"]} | {"1.50 <b>&'"} <= set(texts)
    assert re.search(r"matmul +\S.* GFLOP/s +\d+% of arithmetic", clave("bench", "--items", "4096"))
