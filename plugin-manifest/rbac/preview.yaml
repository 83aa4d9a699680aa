# Enough to compare two branches. It reads no Secret.
#
# For apps in other namespaces, grant the first rule there too. If those namespaces are enabled by
# a glob or a regular expression, grant it in a ClusterRole.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: argocd-diff-preview
  namespace: argocd
rules:
  - apiGroups: [argoproj.io]
    resources: [applications, applicationsets, appprojects]
    verbs: [list]
  # Argo CD's settings, trusted certificates and hosts, and plugin definitions.
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [get, list]
  # The repo server's image tells which helm and kustomize Argo CD uses, and the operator puts
  # settings on the controller.
  - apiGroups: [apps]
    resources: [deployments, statefulsets]
    verbs: [list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: argocd-diff-preview
  namespace: argocd
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: argocd-diff-preview}
subjects:
  - {apiGroup: rbac.authorization.k8s.io, kind: Group, name: argocd-diff-preview}
