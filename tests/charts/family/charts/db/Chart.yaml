apiVersion: v1
name: db
version: 1.0.0
