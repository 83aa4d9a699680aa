apiVersion: v2
name: dead-branch
version: 1.0.0
