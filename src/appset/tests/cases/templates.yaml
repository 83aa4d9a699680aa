the namespace is the set's, and the finalizer is added:
  template: {metadata: {namespace: other}}
  has: {/metadata: {name: app, namespace: argocd, finalizers: [resources-finalizer.argocd.argoproj.io]}}
the template's own finalizers replace the default:
  template: {metadata: {finalizers: [mine]}}
  has: {/metadata/finalizers: [mine]}
preserveResourcesOnDeletion drops the default finalizer:
  syncPolicy: {preserveResourcesOnDeletion: true}
  has: {/metadata/finalizers: null}
an empty set of parameters renders nothing:
  goTemplate: true
  generators: [{list: {elements: [{}]}}]
  name: '{{'
  has: {/metadata: {name: '{{', namespace: argocd}}
keys are rendered, results stay strings, and null entries vanish:
  goTemplate: true
  template: {spec: {source: {repoURL: r, helm: {valuesObject: {'{{.env}}': '{{1}}', gone: null, list: [null, 2]}}}}}
  has: {/spec/source/helm/valuesObject: {dev: '1', list: [null, 2]}}
unknown and empty fields are dropped:
  goTemplate: true
  template:
    spec:
      unknown: '{{'
      syncPolicy: {syncOptions: []}
      source: {repoURL: r, path: '{{""}}', helm: {skipCrds: false}, directory: {jsonnet: {}}, kustomize: {forceCommonLabels: true}, plugin: {}}
  has: {/spec/source: {repoURL: r, plugin: {}}, /spec/syncPolicy: null, /spec/unknown: null}
empty options stay in a list of sources:
  template: {spec: {sources: [{repoURL: r, helm: {}}], syncPolicy: {automated: {prune: false}}}}
  has: {/spec/sources: [{repoURL: r, helm: {}}], /spec/syncPolicy: {automated: {prune: false}}}
a boolean cannot be a template:
  template: {spec: {syncPolicy: {automated: {prune: '{{env}}'}}}}
  fails: spec.syncPolicy.automated.prune must be a boolean
a generator's template wins field by field, unless it is empty:
  generators:
  - list:
      elements: [{env: dev}]
      template:
        metadata: {labels: {a: own, b: ''}}
        spec:
          source: {path: '{{env}}', targetRevision: '', helm: {valueFiles: [own], valuesObject: {own: 1}}}
          syncPolicy: {automated: {prune: false, allowEmpty: false}, syncOptions: []}
  template:
    metadata: {labels: {a: shared, b: shared, c: shared}}
    spec:
      source: {repoURL: r, path: p, targetRevision: main, helm: {valueFiles: [a, b], valuesObject: {shared: 1}}}
      syncPolicy: {automated: {prune: true}, syncOptions: [A=b]}
  has:
    /metadata/labels: {a: own, b: shared, c: shared}
    /spec/source: {repoURL: r, path: dev, targetRevision: main, helm: {valueFiles: [own], valuesObject: {own: 1}}}
    /spec/syncPolicy: {automated: {prune: true, allowEmpty: false}, syncOptions: [A=b]}
a child generator's template is ignored:
  generators:
  - matrix:
      generators:
      - list: {elements: [{a: x}], template: {metadata: {name: child}}}
      - list: {elements: [{b: z}]}
  gives: [app]
a patch merges maps, replaces lists and deletes nulls:
  goTemplate: true
  template:
    metadata: {labels: {a: one, b: two}}
    spec: {source: {repoURL: r, helm: {valueFiles: [a, b]}}}
  templatePatch: |
    metadata: {labels: {a: null, c: {{.env}} }}
    spec:
      project: other
      unknown: 1
      source: {helm: {valueFiles: [c]}}
      syncPolicy: {automated: {prune: {{eq .env "dev"}}, selfHeal: null}}
  has:
    /metadata/labels: {b: two, c: dev}
    /spec/project: default
    /spec/unknown: null
    /spec/source: {repoURL: r, helm: {valueFiles: [c]}}
    /spec/syncPolicy: {automated: {prune: true}}
a patch in JSON works with legacy templates too:
  templatePatch: '{"metadata": {"name": "{{env}}"}}'
  gives: [dev]
a patch that starts with a brace must be JSON:
  templatePatch: '{metadata: {}}'
  fails: is not JSON
an empty patch changes nothing:
  goTemplate: true
  templatePatch: "{{if false}}spec: {}{{end}}\n"
  gives: [app]
a patch adds to the finalizers:
  template: {metadata: {finalizers: [a, b, c]}}
  templatePatch: 'metadata: {finalizers: [new, b]}'
  has: {/metadata/finalizers: [new, a, b, c]}
a patch can replace a map:
  template: {spec: {source: {repoURL: r, path: p}}}
  templatePatch: 'spec: {source: {$patch: replace, repoURL: other}}'
  has: {/spec/source: {repoURL: other}}
a patch's field names are read in any case, and the later spelling wins:
  template: {spec: {source: {repoURL: r, path: p}}}
  templatePatch: |
    Spec: {source: {chart: c}}
    spec: {source: {repoUrl: other, Path: loses, TargetRevision: v}}
  has: {/spec/source: {repoURL: other, path: p, chart: c, targetRevision: v}}
a patch can delete a finalizer:
  template: {metadata: {finalizers: [a, b]}}
  templatePatch: 'metadata: {$deleteFromPrimitiveList/finalizers: [a]}'
  has: {/metadata/finalizers: [b]}
a patch can reorder the finalizers:
  template: {metadata: {finalizers: [a, b]}}
  templatePatch: 'metadata: {$setElementOrder/finalizers: [b, a]}'
  has: {/metadata/finalizers: [b, a]}
a patch can name the keys to retain:
  template: {spec: {source: {repoURL: r, path: p, chart: c}}}
  templatePatch: 'spec: {source: {$retainKeys: [repoURL, path], path: q}}'
  has: {/spec/source: {repoURL: r, path: q}}
a patch must retain the keys that it sets:
  template: {spec: {source: {repoURL: r}}}
  templatePatch: 'spec: {source: {$retainKeys: [repoURL], path: q}}'
  fails: must list every key
a patch with a number for a label fails:
  templatePatch: 'metadata: {labels: {size: 1}}'
  fails: metadata.labels.size must be a string
a patch adds keys to valuesObject:
  template: {spec: {source: {repoURL: r, helm: {valuesObject: {a: {b: 1}, c: 1}}}}}
  templatePatch: 'spec: {source: {helm: {valuesObject: {c: 2, d: {e: 3, f: null}}}}}'
  has: {/spec/source/helm/valuesObject: {a: {b: 1}, c: 2, d: {e: 3}}}
a patch cannot merge inside valuesObject:
  template: {spec: {source: {repoURL: r, helm: {valuesObject: {a: {b: 1}}}}}}
  templatePatch: 'spec: {source: {helm: {valuesObject: {a: {c: 2}}}}}'
  fails: cannot merge valuesObject.a
