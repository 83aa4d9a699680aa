# Pairs that a short random run seldom meets. The truth about each comes from kubectl and the server.

# A renamed port gives up its node port with the type.
- writers: [ServerSide, ServerSide]
  manifests:
    - {apiVersion: v1, kind: Service, spec: {type: NodePort, ports: [{name: a, port: 1}]}}
    - {apiVersion: v1, kind: Service, spec: {type: ClusterIP, ports: [{name: b, port: 1}]}}

# A node port that a renamed port holds does not go to its old name.
- writers: [ServerSide, ServerSide]
  manifests:
    - {apiVersion: v1, kind: Service, spec: {type: NodePort, ports: [{name: a, port: 1}]}}
    - {apiVersion: v1, kind: Service, spec: {type: NodePort, ports: [{name: b, port: 1}, {name: a, port: 2}]}}

# The merge repeats a node port.
- writers: [ClientSide, ClientSide]
  manifests:
    - {apiVersion: v1, kind: Service, spec: {type: NodePort, ports: [{name: tcp, port: 53}, {name: udp, port: 53, protocol: UDP, targetPort: 5353}]}}
    - {apiVersion: v1, kind: Service, spec: {type: NodePort, ports: [{name: udp, port: 53, protocol: UDP, targetPort: 5353}, {name: tcp, port: 53}]}}

# The merge repeats a node port, which Force does not mend.
- writers: [ClientSide, Forced]
  manifests:
    - {apiVersion: v1, kind: Service, spec: {type: NodePort, ports: [{name: tcp, port: 53}, {name: udp, port: 53, protocol: UDP, targetPort: 5353}]}}
    - {apiVersion: v1, kind: Service, spec: {type: NodePort, ports: [{name: udp, port: 53, protocol: UDP, targetPort: 5353}, {name: tcp, port: 53}]}}

# A new headless Service without a selector has both IP families.
- writers: [Replace, Recreate]
  manifests:
    - {apiVersion: v1, kind: Service, spec: {ports: [{port: 1}]}}
    - {apiVersion: v1, kind: Service, spec: {clusterIP: None, ports: [{port: 1}]}}

# And another has one.
- writers: [Replace, Recreate]
  manifests:
    - {apiVersion: v1, kind: Service, spec: {clusterIP: None, ports: [{port: 1}]}}
    - {apiVersion: v1, kind: Service, spec: {ports: [{port: 1}]}}

# A spec with only an empty list is given up whole.
- writers: [ServerSide, ServerSide]
  manifests:
    - {apiVersion: differential.test/v1, kind: Route, spec: {listeners: [{name: a}]}}
    - {apiVersion: differential.test/v1, kind: Route, spec: {listeners: []}}

# A map that loses its last entry becomes null.
- writers: [ServerSide, ServerSide]
  manifests:
    - {apiVersion: differential.test/v1, kind: Route, spec: {values: {b: {c: 1}}}}
    - {apiVersion: differential.test/v1, kind: Route, spec: {values: {b: {}}}}

# A null in a list is stored.
- writers: [ClientSide, ServerSide]
  manifests:
    - {apiVersion: differential.test/v1, kind: Route, spec: {zone: a}}
    - {apiVersion: differential.test/v1, kind: Route, spec: {zone: a, values: {a: [{b: 1, c: null}]}}}

# A stored null is deleted.
- writers: [ServerSide, ClientSide]
  manifests:
    - {apiVersion: differential.test/v1, kind: Route, spec: {values: {b: {d: null}}}}
    - {apiVersion: differential.test/v1, kind: Route, spec: {values: {b: {d: null}}}}

# A null in a Go map is stored as an empty text.
- writers: [ClientSide, ServerSide]
  manifests:
    - {apiVersion: v1, kind: ConfigMap, data: {b: x}}
    - {apiVersion: v1, kind: ConfigMap, data: {a: null, b: x}}

# A rolling update has both its fields under any strategy.
- writers: [ClientSide, ClientSide]
  manifests:
    - apiVersion: apps/v1
      kind: DaemonSet
      spec:
        updateStrategy: {rollingUpdate: {maxUnavailable: 2}}
        selector: {matchLabels: {app: a}}
        template:
          metadata: {labels: {app: a}}
          spec: {containers: [{name: a, image: a}]}
    - apiVersion: apps/v1
      kind: DaemonSet
      spec:
        updateStrategy: {rollingUpdate: {maxUnavailable: 2}}
        selector: {matchLabels: {app: a}}
        template:
          metadata: {labels: {app: a}}
          spec: {containers: [{name: a, image: a}]}
  drift: {spec: {updateStrategy: {type: OnDelete, rollingUpdate: null}}}

# The deletion of one of two namesakes swallows the other, even where neither is live.
- writers: [ClientSide, ClientSide]
  manifests:
    - apiVersion: apps/v1
      kind: Deployment
      spec:
        selector: {matchLabels: {app: a}}
        template:
          metadata: {labels: {app: a}}
          spec: {containers: [{name: a, image: a, env: [{name: A, value: a}, {name: A, value: z}, {name: C}]}]}
    - apiVersion: apps/v1
      kind: Deployment
      spec:
        selector: {matchLabels: {app: a}}
        template:
          metadata: {labels: {app: a}}
          spec: {containers: [{name: a, image: a, env: [{name: A, value: z}, {name: C}]}]}
  drift: {spec: {template: {spec: {containers: [{name: a, image: a}]}}}}

# Once a list has a removal, edits to one key are joined.
- writers: [ClientSide, ClientSide]
  manifests:
    - apiVersion: apps/v1
      kind: Deployment
      spec:
        selector: {matchLabels: {app: a}}
        template:
          metadata: {labels: {app: a}}
          spec: {containers: [{name: a, image: a, ports: [{containerPort: 53, name: tcp}]}]}
    - apiVersion: apps/v1
      kind: Deployment
      spec:
        selector: {matchLabels: {app: a}}
        template:
          metadata: {labels: {app: a}}
          spec: {containers: [{name: a, image: a, ports: [{containerPort: 53}, {containerPort: 53, protocol: UDP}]}]}
  drift: {spec: {template: {spec: {containers: [{name: b, image: b}]}}}}

# A new finalizer goes ahead of one that others added.
- writers: [ClientSide, ClientSide]
  manifests:
    - {apiVersion: v1, kind: ConfigMap, metadata: {finalizers: [a.test/a]}}
    - {apiVersion: v1, kind: ConfigMap, metadata: {finalizers: [a.test/b]}}
  drift: {metadata: {finalizers: [a.test/a, a.test/c]}}

# A list that is not sent keeps its null.
- writers: [ServerSide, ClientSide]
  manifests:
    - {apiVersion: differential.test/v1, kind: Route, spec: {values: {a: [{b: 1, c: null}]}}}
    - {apiVersion: differential.test/v1, kind: Route, spec: {ratio: 2, values: {a: [{b: 1, c: null}]}}}

# A list beside other fields goes when it is emptied.
- writers: [ServerSide, ServerSide]
  manifests:
    - {apiVersion: differential.test/v1, kind: Route, spec: {zone: a, listeners: [{name: a}]}}
    - {apiVersion: differential.test/v1, kind: Route, spec: {zone: a, listeners: []}}
