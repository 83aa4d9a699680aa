# Added to preview.yaml and live.yaml, in each destination cluster: --server-side.
#
# Kubernetes has no right to dry runs alone, so whoever holds this can really write, and with the
# wildcard can become an administrator. Replace it with the kinds that your apps deploy.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: argocd-diff-server-side
rules:
  - apiGroups: ["*"]
    resources: ["*"]
    verbs: [patch, create]
  # Only for apps that deploy roles or bindings.
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [roles, clusterroles]
    verbs: [bind, escalate]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: argocd-diff-server-side
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: argocd-diff-server-side}
subjects:
  - {apiGroup: rbac.authorization.k8s.io, kind: Group, name: argocd-diff-server-side}
