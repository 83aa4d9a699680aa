# An excerpt of an API server's OpenAPI v3 document, and one custom resource.
components:
  schemas:
    io.k8s.api.apps.v1.Deployment:
      x-kubernetes-group-version-kind: [{group: apps, kind: Deployment}]
      properties:
        metadata: {default: {}, allOf: [$ref: schemas/io.k8s.apimachinery.pkg.apis.meta.v1.ObjectMeta]}
        spec: {default: {}, allOf: [$ref: schemas/io.k8s.api.apps.v1.DeploymentSpec]}
    io.k8s.api.apps.v1.DeploymentSpec:
      properties:
        paused: {type: boolean}
        replicas: {type: integer}
        strategy:
          default: {}
          allOf: [$ref: schemas/io.k8s.api.apps.v1.DeploymentStrategy]
          x-kubernetes-patch-strategy: retainKeys
        template:
          properties:
            spec: {default: {}, allOf: [$ref: schemas/io.k8s.api.core.v1.PodSpec]}
    io.k8s.api.apps.v1.DeploymentStrategy:
      properties:
        type: {type: string}
        rollingUpdate: {type: object}
    io.k8s.api.core.v1.PodSpec:
      properties:
        hostNetwork: {type: boolean}
        containers:
          type: array
          items: {allOf: [$ref: schemas/io.k8s.api.core.v1.Container]}
          x-kubernetes-patch-strategy: merge
          x-kubernetes-patch-merge-key: name
          x-kubernetes-list-type: map
          x-kubernetes-list-map-keys: [name]
    io.k8s.api.core.v1.Container:
      required: [name]
      properties:
        name: {type: string}
        image: {type: string}
        args: {type: array, items: {type: string}, x-kubernetes-list-type: atomic}
        ports:
          type: array
          items: {allOf: [$ref: schemas/io.k8s.api.core.v1.ContainerPort]}
          x-kubernetes-patch-strategy: merge
          x-kubernetes-patch-merge-key: containerPort
          x-kubernetes-list-type: map
          x-kubernetes-list-map-keys: [containerPort, protocol]
        resources: {default: {}, allOf: [$ref: schemas/io.k8s.api.core.v1.ResourceRequirements]}
    io.k8s.api.core.v1.ContainerPort:
      properties:
        name: {type: string}
        containerPort: {type: integer}
        protocol: {type: string, default: TCP}
    io.k8s.api.core.v1.ResourceRequirements:
      properties:
        limits:
          type: object
          additionalProperties: {$ref: schemas/io.k8s.apimachinery.pkg.api.resource.Quantity}
    io.k8s.apimachinery.pkg.api.resource.Quantity: {}
    io.k8s.apimachinery.pkg.apis.meta.v1.ObjectMeta:
      properties:
        labels: {type: object, additionalProperties: {type: string}}
        annotations: {type: object, additionalProperties: {type: string}}
    com.example.v1.Route:
      x-kubernetes-group-version-kind: [{group: example.com, kind: Route}]
      properties:
        spec:
          properties:
            backends:
              type: array
              items:
                properties:
                  name: {type: string}
                  weight: {type: integer, default: 1}
