"""Two types of one name would share their inline members, and no compiler or linker need say so."""

import re
from collections import defaultdict

from programs import ROOT

TOP_LEVEL = re.compile(
    r"^(?:namespace ?([\w:]*) \{|(\}  // namespace)|(?:struct|class) (?:CLAVE_API )?(\w+)(?: [:f].*)? \{)"
)


def test_no_two_types_of_the_library_have_one_name() -> None:
    files = defaultdict(set)
    for path in (*ROOT.glob("src/**/*.[ch]pp"), *ROOT.glob("include/**/*.hpp")):
        namespaces: list[str] = []
        for found in filter(None, map(TOP_LEVEL.match, path.read_text().splitlines())):
            opened, closed, name = found.groups()
            namespaces = namespaces[:-1] if closed else namespaces if name else [*namespaces, opened]
            if name and "" not in namespaces:
                files["::".join([*namespaces, name])].add(path.name)
    assert "clave::detail::Node" in files
    assert {name: places for name, places in files.items() if len(places) > 1} == {}
