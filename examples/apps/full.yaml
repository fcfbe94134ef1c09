# A git App with a remote cluster, Slack messages and signed pushes. It needs two Secrets in its namespace:
#   kubectl -n org-my-org create secret generic staging-cluster --from-file=kubeconfig=staging.yaml
#   kubectl -n org-my-org create secret generic webhook-secret --from-literal=token="$(openssl rand -hex 32)"
apiVersion: cd.wardn.space/v1alpha1
kind: App
metadata:
  name: my-app
  namespace: org-my-org
spec:
  source:
    type: Git
    git:
      repoURL: https://git.example.com/myorg/my-app
      branch: main
      path: manifests
      manifestType: Auto
  destination:
    namespace: default
    cluster: staging-cluster
  syncPolicy:
    automated: true
    prune: true
    selfHeal: true
    requiresApproval: true
  freeze: false
  notifications:
    slack:
      webhookURL: https://hooks.example.com/services/T000/B000/token
    onSyncSuccess: true
    onSyncFailure: true
    onHealthDegraded: true
  webhook:
    enabled: true
    secretRef: webhook-secret
