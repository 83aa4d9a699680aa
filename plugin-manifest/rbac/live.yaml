# Added to preview.yaml, in each destination cluster: --live.
#
# The wildcard includes Secrets. Replace it with the kinds that your apps deploy, or bind the role
# only in their namespaces.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: argocd-diff-live
rules:
  - apiGroups: ["*"]
    resources: ["*"]
    verbs: [get, list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: argocd-diff-live
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: argocd-diff-live}
subjects:
  - {apiGroup: rbac.authorization.k8s.io, kind: Group, name: argocd-diff-live}
