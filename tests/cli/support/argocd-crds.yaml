# Argo CD's kinds. The server stores whatever a test writes, status included, except in an
# Application's sources. `src/argocd/application_crd.rs` generates their schema from our own types.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: applications.argoproj.io}
spec:
  group: argoproj.io
  scope: Namespaced
  names: {kind: Application, plural: applications}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          x-kubernetes-preserve-unknown-fields: true
          properties:
            spec:
              type: object
              x-kubernetes-preserve-unknown-fields: true
              properties:
                source: &source
                  type: object
                  properties:
                    repoURL: &text {type: string}
                    name: *text
                    path: *text
                    targetRevision: *text
                    chart: *text
                    ref: *text
                    tagPrefix: *text
                    helm:
                      type: object
                      properties:
                        valueFiles: &texts {type: array, items: *text}
                        parameters: {type: array, items: {type: object, properties: {name: *text, value: *text, forceString: &flag {type: boolean}}}}
                        releaseName: *text
                        values: *text
                        valuesObject: &any {x-kubernetes-preserve-unknown-fields: true}
                        fileParameters: {type: array, items: {type: object, properties: {name: *text, path: *text}}}
                        version: *text
                        passCredentials: *flag
                        ignoreMissingValueFiles: *flag
                        skipCrds: *flag
                        namespace: *text
                        kubeVersion: *text
                        apiVersions: *texts
                        skipTests: *flag
                        skipSchemaValidation: *flag
                    kustomize:
                      type: object
                      properties:
                        namePrefix: *text
                        nameSuffix: *text
                        images: *texts
                        commonLabels: &map {type: object, additionalProperties: *text}
                        version: *text
                        commonAnnotations: *map
                        forceCommonLabels: *flag
                        forceCommonAnnotations: *flag
                        namespace: *text
                        commonAnnotationsEnvsubst: *flag
                        replicas: {type: array, items: {type: object, properties: {name: *text, count: *any}}}
                        patches: {type: array, items: *any}
                        components: *texts
                        ignoreMissingComponents: *flag
                        labelWithoutSelector: *flag
                        labelIncludeTemplates: *flag
                        kubeVersion: *text
                        apiVersions: *texts
                    directory:
                      type: object
                      properties:
                        recurse: *flag
                        exclude: *text
                        include: *text
                        jsonnet:
                          type: object
                          properties:
                            extVars: &variables {type: array, items: {type: object, properties: {name: *text, value: *text, code: *flag}}}
                            tlas: *variables
                            libs: *texts
                    plugin:
                      type: object
                      properties:
                        name: *text
                        env: {type: array, items: {type: object, properties: {name: *text, value: *text}}}
                        parameters: {type: array, items: {type: object, properties: {name: *text, string: *text, map: *map, array: *texts}}}
                sources: {type: array, items: *source}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: applicationsets.argoproj.io}
spec:
  group: argoproj.io
  scope: Namespaced
  names: {kind: ApplicationSet, plural: applicationsets}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      schema:
        openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: appprojects.argoproj.io}
spec:
  group: argoproj.io
  scope: Namespaced
  names: {kind: AppProject, plural: appprojects}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      schema:
        openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
