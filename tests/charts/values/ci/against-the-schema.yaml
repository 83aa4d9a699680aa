replicas: 1.5
