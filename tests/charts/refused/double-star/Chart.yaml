apiVersion: v2
name: double-star
version: 1.0.0
