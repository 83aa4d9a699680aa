apiVersion: v2
name: missing-dependency
version: 1.0.0
dependencies: [{name: db, version: 1.0.0}]
