apiVersion: v2
name: values
version: 1.0.0
appVersion: 1.10
kubeVersion: ">=1.25.0-0"
annotations: {size: 3}
