# The team's Apps and Releases, their credentials, and the account that they act as.
apiVersion: v1
kind: Namespace
metadata:
  name: team-a
  labels:
    tenant: team-a
---
# What they deploy.
apiVersion: v1
kind: Namespace
metadata:
  name: team-a-workloads
  labels:
    tenant: team-a
    # Whoever may create a pod that mounts the host owns the node, whatever RBAC says.
    pod-security.kubernetes.io/enforce: baseline
