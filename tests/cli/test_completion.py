"""Completion, in the shells themselves."""

import os
import pty
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
from programs import VERSION, clave, refusal, run


def in_bash(line: str) -> list[str]:
    """What is offered. Where that is left to Bash, the option that says so."""
    words = ["clave", *re.split(r" |(=)", line)]
    words = [word for word in words if word is not None]
    script = f"""{clave("completion", "bash")}
        compopt() {{ echo "$2"; }}
        COMP_WORDS=({shlex.join(words)}) COMP_CWORD={len(words) - 1}
        $(complete -p clave | cut -d' ' -f3) clave {shlex.join([words[-1], words[-2]])}
        echo "${{COMPREPLY[@]}}"
    """
    result = run("bash", "--norc", "-uc", script)
    assert result.stderr == ""
    return result.stdout.split()


def test_version() -> None:
    assert clave("--version") == f"clave {VERSION}\n"


def test_bash_offers_all_that_the_help_lists() -> None:
    commands = re.findall(r"^  ([a-z]+) ", clave("--help"), re.MULTILINE)
    assert "eval" in commands
    assert in_bash("") == commands
    for command in commands:
        options = re.findall(r"^  (-\S+)", clave(command, "--help"), re.MULTILINE)
        assert in_bash(f"{command} -") == ",".join(options).split(",")


@pytest.mark.parametrize(
    ("line", "offers"),
    [
        ("de", "devices demo"),
        ("--v", "--version"),
        ("--device cpu eval --t", "--type"),
        ("eval --type ", "f32 f64"),
        ("eval --type=f6", "f64"),
        ("demo --device g", "gpu"),
        ("completion ", "bash zsh fish"),
        ("run ", "default"),
        ("eval x -o ", "default"),
        ("build k.cl -I ", "dirnames"),
        ("run k.cl --global ", ""),
        ("cache ", ""),
    ],
)
def test_bash(line: str, offers: str) -> None:
    assert in_bash(line) == offers.split()


# What is typed, and the one word that it must become.
ENDINGS = {"tra": "transform", "eval --ex": "--explain", "eval --type f6": "f64", "eval x x=da": "x=data.npy"}


@pytest.mark.skipif(not shutil.which("fish"), reason="fish is not installed")
def test_fish() -> None:
    Path("data.npy").touch()
    for line, word in ENDINGS.items():
        script = f"{clave('completion', 'fish')}\ncomplete --do-complete 'clave {line}'"
        offers = run("fish", "--no-config", "-c", script, HOME=os.getcwd()).stdout.splitlines()
        assert [offer.split("\t")[0] for offer in offers] == [word]


@pytest.mark.skipif(not shutil.which("zsh"), reason="zsh is not installed")
@pytest.mark.parametrize(
    "loading", ["fpath=($PWD); fpath+=($system); compinit -uD", "compinit -uD; . ./_clave"]
)
def test_zsh(loading: str) -> None:
    # Zsh completes only at a terminal, so a function in the command's place records what Tab made.
    Path("data.npy").touch()
    Path("_clave").write_text(clave("completion", "zsh"))
    setup = f"system=($fpath); autoload compinit; {loading}\nclave() {{ echo $@[-1] >> words }}\n"
    Path(".zshrc").write_text(setup)
    keyboard, terminal = pty.openpty()
    environment = os.environ | {"ZDOTDIR": os.getcwd(), "TERM": "vt100"}
    with subprocess.Popen(
        ["zsh", "-d"],
        stdin=terminal,
        stdout=terminal,
        stderr=terminal,
        env=environment,
        start_new_session=True,
    ) as shell:
        os.write(keyboard, "".join(f"clave {line}\t\n" for line in ENDINGS).encode() + b"exit\n")
        shell.wait(60)
    assert Path("words").read_text().split() == list(ENDINGS.values())


def test_another_shell_is_refused() -> None:
    assert "bash,zsh,fish" in refusal("completion", "csh")
