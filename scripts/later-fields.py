#!/usr/bin/env python3
"""Prints src/sync/schema/later.json: what later releases add to the built-in schemas.

Usage: later-fields.py BUILT_IN_JSON FOLDER...

Each folder is k8s.io/api at a later minor version, as `go mod download` leaves it.
"""

import json
import re
import sys
from collections.abc import Iterator
from functools import cache
from itertools import product
from pathlib import Path

built_in = json.loads(Path(sys.argv[1]).read_text())
fields: dict[str, set[str]] = {}
choices: set[str] = set()


@cache
def code(path: Path) -> str:
    return re.sub(r"//.*", "", path.read_text())


def members(text: str, name: str) -> Iterator[tuple[str, str]]:
    """The JSON name and the Go type of each field of a struct."""
    body = re.search(rf"^type {name} struct {{\n(.*?)^}}", text, re.MULTILINE | re.DOTALL)
    for go_type, tag in re.findall(r'([\w.]+)\s+`json:"([\w-]*)', body[1] if body else ""):
        if tag:
            yield tag, go_type
        else:
            yield from members(text, go_type)


for folder, (name, schema) in product(sys.argv[2:], built_in.items()):
    if not name.startswith("io.k8s.api."):
        continue
    group, version, go_name = name.split(".")[3:]
    text = code(Path(folder) / group / version / "types.go")
    for field, go_type in members(text, go_name):
        known = schema.get("properties", {}).get(field)
        if known is None:
            fields.setdefault(name, set()).add(field)
        elif listed := known.get("items", known).get("enum"):
            choices |= set(re.findall(rf'\b{go_type}\s+= "(\w+)"', text)) - set(listed)

print(json.dumps({"fields": fields, "choices": choices}, indent=1, sort_keys=True, default=sorted))
