#!/usr/bin/env python3
"""Prints src/sync/schema/argocd.json, the table of the fields of Argo CD's kinds.

Usage: argocd-schemas.py CRD_FILE...

The files are those in manifests/crds of Argo CD's source. It needs PyYAML.
"""

import json
import sys
from typing import Any

import yaml

KEPT = [
    "type",
    "required",
    "enum",
    "pattern",
    "maxLength",
    "x-kubernetes-int-or-string",
    "x-kubernetes-list-type",
    "x-kubernetes-list-map-keys",
    "x-kubernetes-preserve-unknown-fields",
]

Schema = dict[str, Any]

types: dict[str, Schema] = {}
names: dict[str, str] = {}


def excerpt(schema: Schema, name: str) -> Schema:
    """A type with fields is written once, under the name of the first field that has it."""
    kept = {key: schema[key] for key in KEPT if key in schema}
    for key in ["items", "additionalProperties"]:
        if key in schema:
            kept[key] = excerpt(schema[key], name)
    if "properties" not in schema:
        return kept
    kept["properties"] = {key: excerpt(it, key) for key, it in schema["properties"].items()}
    text = json.dumps(kept, sort_keys=True)
    if text not in names:
        while name in types:
            name += "'"
        names[text] = name
        types[name] = kept
    return {"$ref": names[text]}


for path in sys.argv[1:]:
    with open(path) as file:
        spec = yaml.safe_load(file)["spec"]
    for version in spec["versions"]:
        schema = version["schema"]["openAPIV3Schema"]
        schema["properties"]["status"] = {}
        kind = {"group": spec["group"], "version": version["name"], "kind": spec["names"]["kind"]}
        name = excerpt(schema, "io.argoproj.{version}.{kind}".format(**kind))["$ref"]
        types[name]["x-kubernetes-group-version-kind"] = [kind]

lines = [f'"{name}":{json.dumps(it, sort_keys=True, separators=(",", ":"))}' for name, it in sorted(types.items())]
print("{\n" + ",\n".join(lines) + "\n}")
