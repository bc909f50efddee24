"""`make julia`: real Julia evaluates the cells that we inject, and must get the values given.

No kernel takes part. `python -m scripts.julia_inputs PATH_OF_JULIA`
"""

import json
import os
import random
import struct
import subprocess
import sys
import tempfile
from fractions import Fraction
from pathlib import Path
from typing import Any

from jupyter_automation.actions.notebook.literals import LANGUAGES

JULIA = LANGUAGES["julia"]
RANDOM_VALUES = 1000
TEXT = '"); error("ran") # $x $(error("ran")) \\ \\n """ naïve 表 😀 \n\r\t\0\u202e\u2028 \\'
VALUES: list[Any] = [
    *(TEXT, "", "2026-12-24", "2026-12-24T08:00:00+01:00", None, True, False),
    *(0, -3, 2**63, -(2**63), 10**40, 0.1, 1e-07, 1e308, 5e-324),
    *([], {}, [1, 2.5], [True, 2], [[True], [2]], [2**53 + 1, 0.5], [1, None]),
    {TEXT: [{"a": None, "b": [1, {"c": False}]}, "x"], "": 2.5},
]
NAMES = ["_", "__", "_a", "ccall", "cglobal", "end", "in", "type", "public", "count", "größe"]
# Each cell gets a module of its own. What it defined is printed as JSON that loses nothing.
_EVALUATE = r"""
told(x::Nothing) = "null"
told(x::Bool) = string(x)
told(x::Real) = (r = Rational{BigInt}(x); "\"number $(numerator(r))/$(denominator(r))\"")
told(x::String) = "\"text $(bytes2hex(codeunits(x)))\""
told(x::Vector) = "[" * join([told(each) for each in x], ",") * "]"
told(x::Dict) = "{" * join([told(k) * ":" * told(v) for (k, v) in x], ",") * "}"
for cell in split(read(ARGS[1], String), '\0')
    try
        println(told(include_string(Module(), String(cell))))
    catch error
        println("\"error $(bytes2hex(codeunits(sprint(showerror, error))))\"")
    end
end
"""


def told(value: Any) -> Any:
    """As Julia tells it. A number is its exact value, so 1 may arrive as 1.0, but not as true."""
    if isinstance(value, list):
        return [told(each) for each in value]
    if isinstance(value, dict):
        return {told(name): told(each) for name, each in value.items()}
    if isinstance(value, str):
        return f"text {value.encode().hex()}"
    if value is None or isinstance(value, bool):
        return value
    return f"number {Fraction(value).numerator}/{Fraction(value).denominator}"


def any_text(chance: random.Random) -> str:
    points = [chance.randrange(chance.choice([0x80, 0xD800, 0x110000])) for _ in range(12)]
    plain = [chr(each) for each in points if not 0xD800 <= each < 0xE000]
    return "".join(chance.sample([*plain, *TEXT], chance.randrange(12)))


def any_value(chance: random.Random, depth: int = 0) -> Any:
    size = range(chance.randrange(4))
    match chance.randrange(8 if depth < 3 else 5):
        case 0:
            return chance.choice([None, True, False])
        case 1 | 2:
            return chance.randrange(-(limit := 2 ** chance.choice([4, 60, 140])), limit)
        case 3:  # The mask clears one bit of the exponent, so that it is finite.
            return struct.unpack("d", struct.pack("Q", chance.getrandbits(64) & ~(1 << 52)))[0]
        case 4:
            return any_text(chance)
        case 5:
            return {any_text(chance): any_value(chance, depth + 1) for _ in size}
    return [any_value(chance, depth + 1) for _ in size]


def main(julia: str) -> int:
    chance = random.Random(0)
    values = VALUES + [any_value(chance) for _ in range(RANDOM_VALUES)]
    cases = [(f"{JULIA.cell({'x': value}, {})}\nx", value) for value in values]
    for name in filter(JULIA.is_name, NAMES):
        cases.append((f"{JULIA.cell({name: 1}, {})}\n[{name}]", [1]))
    secret = TEXT.replace("\0", "")
    cases.append((f"{JULIA.cell({}, {'password': 'SECRET'})}\npassword", secret))
    with tempfile.TemporaryDirectory() as scratch:
        (cells := Path(scratch, "cells")).write_bytes("\0".join(c for c, _ in cases).encode())
        command = [julia, "--startup-file=no", "--compile=min", "--eval", _EVALUATE, str(cells)]
        printed = subprocess.check_output(command, env=os.environ | {"SECRET": secret}, text=True)
    failed = 0
    for (cell, value), line in zip(cases, printed.splitlines(), strict=True):
        if (got := json.loads(line)) != told(value):
            failed += 1
            if isinstance(got, str) and got.startswith("error "):
                got = bytes.fromhex(got.removeprefix("error ")).decode(errors="replace")
            print(f"{cell}\n  gives {got}\n  and not {told(value)}")
    print(subprocess.check_output([julia, "--version"], text=True).strip())
    print(f"{len(cases) - failed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
