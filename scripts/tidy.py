"""Runs clang-tidy over the given C++ files: tidy.py BUILD_FOLDER FILE...

Most of its time goes to the standard library's headers, so files of one folder are checked as one text. Where
that finds anything, each is checked alone, for messages at the right lines and to rule out a clash of names.
"""

import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

MOST_JOINED = 12


def tidy(build: str, file: Path, *options: str) -> str:
    """What clang-tidy says of a file that fails, and else nothing."""
    command = ["clang-tidy-22", "-p", build, "--quiet", *options, str(file)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    return f"{file} failed:\n{done.stdout}{done.stderr}" if done.returncode != 0 else ""


def tidy_joined(build: str, files: list[Path]) -> str:
    # The text stands in for the first file, and so gets its flags and its folder's settings.
    with tempfile.TemporaryDirectory() as folder:
        joined, overlay = Path(folder, "joined.cpp"), Path(folder, "overlay.json")
        joined.write_bytes(b"\n".join(file.read_bytes() for file in files))
        root = {"type": "file", "name": str(files[0].resolve()), "external-contents": str(joined)}
        overlay.write_text(json.dumps({"version": 0, "use-external-names": False, "roots": [root]}))
        together = tidy(build, files[0].resolve(), f"--vfsoverlay={overlay}", "--extra-arg=-Wno-shadow")
    if not together or len(files) == 1:
        return together
    alone = "".join(tidy(build, file) for file in files)
    if not alone:
        first = next((line for line in together.splitlines() if "error:" in line), "")
        print(f"Files in {files[0].parent} pass only one by one, which is slow: {first}", file=sys.stderr)
    return alone


def main(build: str, *names: str) -> int:
    commands = json.loads(Path(build, "compile_commands.json").read_text())
    flags = {Path(each["file"]): each["command"].split(" -o ")[0] for each in commands}
    kinds: dict[tuple[Path, str], list[Path]] = {}
    for file in map(Path, names):
        is_program = "\nint main(" in file.read_text(encoding="utf-8")
        kind = file.name if is_program else flags.get(file.resolve(), file.name)
        kinds.setdefault((file.parent, kind), []).append(file)
    batches = [
        files[first : first + MOST_JOINED]
        for files in kinds.values()
        for first in range(0, len(files), MOST_JOINED)
    ]
    batches.sort(key=len, reverse=True)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        findings = "".join(pool.map(lambda batch: tidy_joined(build, batch), batches))
    print(findings, end="", file=sys.stderr)
    return 1 if findings else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
