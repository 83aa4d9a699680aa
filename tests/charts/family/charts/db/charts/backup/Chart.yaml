apiVersion: v2
name: backup
version: 1.0.0
