apiVersion: v2
name: output
version: 1.0.0
