"""clave devices, clave demo, and what all commands share."""

import json
from pathlib import Path

import pytest
from programs import CLAVE, clave, refusal, run


def test_devices_lists_what_can_be_chosen() -> None:
    devices = json.loads(clave("devices", "--json"))
    assert sum(device["chosen"] for device in devices) == 1
    for device in devices:
        assert device["name"] in clave("devices")
        assert device["global_memory"] > 0
        [only] = json.loads(clave("devices", "--json", "--device", device["id"]))
        assert only["id"] == device["id"]


def test_an_unknown_device_lists_the_known_ones() -> None:
    assert "0:0" in refusal("demo", "--device", "abacus")
    assert "CLAVE_DEVICE='abacus'" in refusal("eval", "1", CLAVE_DEVICE="abacus")
    assert clave("--device", "0:0", "eval", "1", CLAVE_DEVICE="abacus") == "1\n"


@pytest.mark.parametrize("command", [["devices"], ["demo"], ["eval", "1"]])
def test_no_platform_gets_advice(command: list[str], tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.delenv("OCL_ICD_FILENAMES", raising=False)
    message = refusal(*command, status=3, OCL_ICD_VENDORS=str(tmp_path))
    assert "no OpenCL platform" in message
    assert "pocl-opencl-icd" in message


def test_devices_survives_a_wrong_default() -> None:
    result = run(CLAVE, "devices", "--json", CLAVE_DEVICE="abacus")
    assert "abacus" in result.stderr
    assert {device["chosen"] for device in json.loads(result.stdout)} == {False}


def test_demo_checks_every_job() -> None:
    output = clave("demo")
    assert "84 228 372 516" in output
    assert output.count(" ok\n") == 11


def test_usage() -> None:
    assert "transform" in clave("--help")
    assert "NAME=VALUE" in clave("eval", "--help")
    assert "transform" in refusal()
    assert "frobnicate" in refusal("frobnicate")
    assert "--fast" in refusal("eval", "1", "--fast")
    assert "EXPR is required" in refusal("eval")
    assert "f16" in refusal("eval", "1", "--type", "f16")
