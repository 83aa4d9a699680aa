apiVersion: v2
name: old
version: 1.0.0
