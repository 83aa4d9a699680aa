apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: routes.differential.test}
spec:
  group: differential.test
  scope: Namespaced
  names: {kind: Route, plural: routes}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                zone: {type: string, x-kubernetes-validations: [{rule: self == oldSelf}]}
                mode: {type: string, default: fast}
                ratio: {type: number}
                hosts: {type: array, items: {type: string}, x-kubernetes-list-type: set}
                backends:
                  type: array
                  items: {type: object, properties: {name: {type: string}, weight: {type: integer, default: 1}}}
                listeners:
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [name]
                  items:
                    type: object
                    required: [name]
                    properties: {name: {type: string}, port: {type: integer, default: 80}}
                values: {type: object, x-kubernetes-preserve-unknown-fields: true}
