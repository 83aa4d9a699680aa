apiVersion: v2
name: new-kubernetes
version: 1.0.0
kubeVersion: ">=1.99"
