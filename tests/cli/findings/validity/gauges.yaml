apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: gauges.validity.test}
spec:
  group: validity.test
  scope: Namespaced
  names: {kind: Gauge, plural: gauges}
  versions:
  - name: v1
    served: true
    storage: true
    subresources: {status: {}}
    schema:
      openAPIV3Schema:
        type: object
        required: [spec]
        properties:
          status: {type: object, x-kubernetes-preserve-unknown-fields: true}
          spec:
            type: object
            required: [size, class, note]
            properties:
              size: {type: integer, minimum: 1, maximum: 10}
              ratio: {type: number}
              class: {type: string, enum: [fast, slow], default: slow}
              mode: {type: string, minLength: 1, maxLength: 4}
              zone: {type: string, pattern: '^[a-z]+-\d$'}
              port: {x-kubernetes-int-or-string: true, anyOf: [{type: integer}, {type: string}]}
              note: {type: string, nullable: true}
              tags: {type: array, minItems: 1, x-kubernetes-list-type: set, items: {type: string}}
              rules:
                type: array
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [name]
                items: {type: object, required: [name], properties: {name: {type: string}, weight: {type: integer}}}
              extra: {type: object, x-kubernetes-preserve-unknown-fields: true, properties: {typed: {type: integer}}}
              blobs: {type: array, x-kubernetes-preserve-unknown-fields: true, items: {type: object}}
              limits: {type: object, additionalProperties: {type: integer}}
              empty: {type: object}
              template: {type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}
