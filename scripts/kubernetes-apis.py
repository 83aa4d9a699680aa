#!/usr/bin/env python3
"""Prints src/argocd/lifecycle.txt from Kubernetes' own API definitions.

Usage: kubernetes-apis.py FOLDER...

Each folder is a Go module as `go mod download` leaves it, oldest first: k8s.io/api at v0.22, at
v0.26 and at each later minor version, since a release drops the APIs that it has long stopped
serving, then the newest k8s.io/apiextensions-apiserver and k8s.io/kube-aggregator.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

# These have no client of their own in the modules, or are a request and not an object.
NOT_APPLIED = ("admission.", "apidiscovery.", "authentication.", "authorization.", "imagepolicy.")
# From this release on, a new beta API is off by default. Only flow control got a later one.
LAST_WITH_BETAS = 23
LATER_BETAS = {"flowcontrol.apiserver.k8s.io/v1beta3"}


def lifecycles(package: Path) -> dict[str, dict[str, str]]:
    text = (package / "zz_generated.prerelease-lifecycle.go").read_text()
    found: dict[str, dict[str, str]] = {}
    pattern = r"func \(in \*(\w+)\) APILifecycle(\w+)\(\).*\n\s*return (.*)"
    for kind, event, value in re.findall(pattern, text):
        if event == "Replacement":
            value = re.findall(r'Group: "([^"]*)"', value)[0]
        else:
            value = value.split(",")[1].strip()
        found.setdefault(kind, {})[event] = value
    return found


def resources(package: Path) -> Iterator[tuple[str, bool]]:
    """Each kind that can be listed, and whether it is namespaced."""
    text = "".join(path.read_text() for path in sorted(package.glob("types*.go")))
    pattern = r"^// \+genclient\n((?:(?://.*)?\n)*)type (\w+) struct"
    for tags, kind in re.findall(pattern, text, re.MULTILINE):
        if f"type {kind}List struct" in text:
            yield kind, "+genclient:nonNamespaced" not in tags


apis = {}
newest = 0
for module in map(Path, sys.argv[1:]):
    newest = max(newest, int(re.findall(r"@v0\.(\d+)", module.name)[0]))
    for path in module.glob("**/zz_generated.prerelease-lifecycle.go"):
        package = path.parent
        group = re.search(r'GroupName = "(.*)"', (package / "register.go").read_text())
        if not group or group[1].startswith(NOT_APPLIED):
            continue
        api_version = f"{group[1]}/{package.name}".lstrip("/")
        by_kind = lifecycles(package)
        for kind, is_namespaced in resources(package):
            if kind in by_kind:
                apis[api_version, kind] = (by_kind[kind], is_namespaced)

print("# Written by scripts/kubernetes-apis.py. The numbers are minor versions of Kubernetes 1.")
print("# API version, kind, scope, whether it is on by default, introduced, removed, group of its replacement")
print(f"newest {newest}")
for (api_version, kind), (events, is_namespaced) in sorted(apis.items()):
    is_early_beta = int(events["Introduced"]) <= LAST_WITH_BETAS or api_version in LATER_BETAS
    is_on = "alpha" not in api_version and ("beta" not in api_version or is_early_beta)
    print(
        api_version,
        kind,
        "namespaced" if is_namespaced else "cluster",
        "on" if is_on else "off",
        *(events.get(it, "-") for it in ["Introduced", "Removed", "Replacement"]),
    )
