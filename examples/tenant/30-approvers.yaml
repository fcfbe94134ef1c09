# With `approve` and without `create`, `patch` reaches only spec.operation and spec.freeze.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: approver
  namespace: team-a
rules:
  - apiGroups: [cd.wardn.space]
    resources: [apps]
    verbs: [get, list, watch, patch, approve]
  - apiGroups: [kubocd.kubotal.io]
    resources: [releases]
    verbs: [get, list, watch, patch, approve]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: approver
  namespace: team-a
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: approver
subjects:
  - apiGroup: rbac.authorization.k8s.io
    kind: Group
    name: team-a-approvers
