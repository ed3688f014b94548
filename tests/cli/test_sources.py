"""What the kernels' text must keep to, where PoCL would accept more than other drivers."""

import re

from programs import ROOT


def test_no_kernel_has_a_variadic_macro() -> None:
    kernels = list((ROOT / "src").rglob("*.cl"))
    assert kernels
    assert [path.name for path in kernels if re.search(r"#define \w+\([^)]*\.\.\.", path.read_text())] == []
