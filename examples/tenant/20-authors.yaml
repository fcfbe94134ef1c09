apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: author
  namespace: team-a
rules:
  # The verbs are spelled out, because `*` would include `approve`.
  - apiGroups: [cd.wardn.space]
    resources: [apps]
    verbs: [get, list, watch, create, update, patch, delete]
  - apiGroups: [kubocd.kubotal.io]
    resources: [releases, contexts]
    verbs: [get, list, watch, create, update, patch, delete]
  - apiGroups: [""]
    resources: [secrets, configmaps]
    verbs: [get, list, watch, create, update, patch, delete]
  - apiGroups: ["", events.k8s.io]
    resources: [events]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: author
  namespace: team-a
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: author
subjects:
  - apiGroup: rbac.authorization.k8s.io
    kind: Group
    name: team-a
  # So that it can read an App's credentials, and so that an App can deploy other Apps.
  - kind: ServiceAccount
    name: deployer
    namespace: team-a
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: viewer
  namespace: team-a-workloads
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: view
subjects:
  - apiGroup: rbac.authorization.k8s.io
    kind: Group
    name: team-a
