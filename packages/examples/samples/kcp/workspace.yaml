# One workspace. user-1 is its admin. user-2 may read ConfigMaps, but nothing lets them enter it.
# The role cluster-admin comes from kcp's bootstrap policy.
apiVersion: core.kcp.io/v1alpha1
kind: LogicalCluster
metadata:
  name: cluster
  annotations: { kcp.io/cluster: 2tgmp7irk229vwdu }
status: { phase: Ready }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: configmap-reader
  annotations: { kcp.io/cluster: 2tgmp7irk229vwdu }
rules:
  - { apiGroups: [""], resources: [configmaps], verbs: [get, list] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: workspace-admin-fhvwv
  annotations: { kcp.io/cluster: 2tgmp7irk229vwdu }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin }
subjects: [{ apiGroup: rbac.authorization.k8s.io, kind: User, name: user-1 }]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: user-1-configmap-reader
  annotations: { kcp.io/cluster: 2tgmp7irk229vwdu }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: configmap-reader }
subjects: [{ apiGroup: rbac.authorization.k8s.io, kind: User, name: user-1 }]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: user-2-configmap-reader
  annotations: { kcp.io/cluster: 2tgmp7irk229vwdu }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: configmap-reader }
subjects: [{ apiGroup: rbac.authorization.k8s.io, kind: User, name: user-2 }]
