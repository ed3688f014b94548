"""Prints the seconds of one program's first call in this process, for compare.py.

first_call.py CONTENDER PROGRAM gpu|cpu INPUT.npy...
"""

import sys
import time

import numpy
from contenders import contender_named, prepare
from programs import all_programs


def main() -> None:
    name, wanted, kind, *files = sys.argv[1:]
    program = next(each for each in all_programs(kind == "gpu") if each.name == wanted)
    contender = contender_named(name, program, kind == "gpu")
    call = prepare(contender, program, [numpy.load(file) for file in files])
    start = time.perf_counter()
    contender.finish(call())
    print(time.perf_counter() - start)


if __name__ == "__main__":
    main()
