"""Writes the VB6 and VBA module for clave.dll: vb_module.py clave.bas

Each C function gets a private declaration, and a public function of its own name that converts what VB lacks:
64-bit integers and UTF-8. The hand-written helpers are in vb_module.bas.in.
"""

import sys
from dataclasses import dataclass
from pathlib import Path

import c_header

RESERVED = {"array", "end", "function", "name", "property", "step", "type"}

# For a C type: the declared parameter, the public one, and the argument that joins them.
PASSED = {
    "int32_t": ("ByVal {} As Long", "ByVal {} As Long", "{}"),
    "int32_t*": ("ByRef {} As Long", "ByRef {} As Long", "{}"),
    "const int32_t*": ("ByRef {} As Long", "ByRef {} As Long", "{}"),
    "double": ("ByVal {} As Double", "ByVal {} As Double", "{}"),
    "double*": ("ByRef {} As Double", "ByRef {} As Double", "{}"),
    "void*": ("ByVal {} As LongPtr", "ByVal {} As LongPtr", "{}"),
    "const void*": ("ByVal {} As LongPtr", "ByVal {} As LongPtr", "{}"),
    "void**": ("ByRef {} As LongPtr", "ByRef {} As LongPtr", "{}"),
    "char*": ("ByVal {} As LongPtr", "ByVal {} As LongPtr", "{}"),
    "int64_t": ("ByVal {} As Currency", "ByVal {} As Double", "ToInt64({})"),
    "int64_t*": ("ByRef {} As Currency", "ByRef {} As Double", "raw_{}"),
    "const int64_t*": ("ByVal {} As LongPtr", "ByVal {} As Variant", "ListAt({0}, rank, raw_{0})"),
    "const char*": ("ByVal {} As LongPtr", "ByVal {} As String", "TextAt({0}, raw_{0})"),
}
LOCALS = {
    "int64_t*": "Dim raw_{} As Currency",
    "const int64_t*": "Dim raw_{}() As Currency",
    "const char*": "Dim raw_{}() As Byte",
}


@dataclass(frozen=True)
class Forms:
    name: str
    type: str
    declared: str
    public: str
    argument: str


def forms_of(parameter: c_header.Parameter) -> Forms:
    name = parameter.name + ("_arg" if parameter.name in RESERVED else "")
    declared, public, argument = (form.format(name) for form in PASSED[parameter.plain_type])
    return Forms(name, parameter.plain_type, declared, public, argument)


def declaration(function: c_header.Function, keyword: str) -> str:
    listed = ", ".join(forms_of(parameter).declared for parameter in function.parameters)
    where = f'Lib "clave.dll" Alias "{function.name}"'
    return f"Private {keyword} Function raw_{function.name} {where} ({listed}) As Long"


def wrapper(function: c_header.Function) -> list[str]:
    name = function.name
    forms = [forms_of(parameter) for parameter in function.parameters]
    # A buffer, its capacity and a length come last, and become one String.
    gives_text = any(each.type == "char*" for each in forms)
    forms = forms[:-3] if gives_text else forms

    def call(*more: str) -> str:
        return f"{name} = raw_{name}({', '.join([*(each.argument for each in forms), *more])})"

    public = [each.public for each in forms]
    body = [LOCALS[each.type].format(each.name) for each in forms if each.type in LOCALS]
    if gives_text:
        public.append("ByRef result As String")
        body += ["Dim buffer() As Byte", "Dim length As Long", call("0", "0", "length")]
        body += ["ReDim buffer(0 To length)", call("VarPtr(buffer(0))", "length + 1", "length")]
        body.append("result = FromUtf8(buffer, length)")
    else:
        body.append(call())
    body += [f"{each.name} = FromInt64(raw_{each.name})" for each in forms if each.type == "int64_t*"]
    head = f"Public Function {name}({', '.join(public)}) As Long"
    return ["", head, *(f"    {line}" for line in body), "End Function"]


def module() -> str:
    # The helpers build `clave_last_error`, which gives a pointer, on `clave_copy_last_error`.
    functions = [function for function in c_header.functions() if function.name != "clave_last_error"]
    parts = {
        "constants": [f"Public Const {name} As Long = {n}" for name, n in c_header.constants().items()],
        "vba7": [declaration(function, "Declare PtrSafe") for function in functions],
        "vb6": [declaration(function, "Declare") for function in functions],
        "functions": [line for function in functions for line in wrapper(function)],
    }
    template = Path(__file__).with_name("vb_module.bas.in").read_text(encoding="ascii")
    return template.format_map({name: "\n".join(lines) for name, lines in parts.items()})


if __name__ == "__main__":
    # VB6 does not load a module with other line ends.
    Path(sys.argv[1]).write_text(module(), encoding="ascii", newline="\r\n")
