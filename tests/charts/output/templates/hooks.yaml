apiVersion: v1
kind: Pod
metadata: {name: before, annotations: {helm.sh/hook: "Pre-Install, post-upgrade"}}
---
apiVersion: v1
kind: Pod
metadata: {name: test, annotations: {helm.sh/hook: "test-success"}}
---
apiVersion: v1
kind: Pod
metadata: {name: dropped, annotations: {helm.sh/hook: "crd-install"}}
