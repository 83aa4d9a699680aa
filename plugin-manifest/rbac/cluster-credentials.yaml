# Added to preview.yaml: private sources, generators that read clusters or tokens, and
# --use-cluster-secrets.
#
# RBAC cannot narrow a list by label, so this reveals every Secret in Argo CD's namespace.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: argocd-diff-cluster-credentials
  namespace: argocd
rules:
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get, list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: argocd-diff-cluster-credentials
  namespace: argocd
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: argocd-diff-cluster-credentials}
subjects:
  - {apiGroup: rbac.authorization.k8s.io, kind: Group, name: argocd-diff-cluster-credentials}
