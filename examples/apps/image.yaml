# A container image with no manifests: a Deployment, a Service, an Ingress and an autoscaler.
apiVersion: cd.wardn.space/v1alpha1
kind: App
metadata:
  name: api
  namespace: shop
spec:
  source:
    type: Image
    image:
      repository: registry.example.com/shop/api
      tag: stable
      tagPolicy: Follow
      workload:
        port: 8080
        probe: {path: /healthz}
        env:
          - name: LOG_LEVEL
            value: info
          - name: DB_PASSWORD
            store: {id: vault, path: shop/db, key: password}
      ingress: {enabled: true, host: api.example.com, tlsSecretRef: api-tls}
      autoscaling: {enabled: true, min: 2, max: 10}
  destination:
    namespace: shop
  serviceAccountName: deployer
  syncPolicy: {automated: true, prune: true, selfHeal: true}
---
# The Vault role must be bound to the account deployer, and have this address as its audience.
apiVersion: holdfast.dev/v1alpha1
kind: SecretStore
metadata:
  name: vault
  namespace: shop
spec:
  vault:
    address: https://vault.example.com:8200
    auth:
      kubernetes: {role: shop}
