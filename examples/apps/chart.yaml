# A chart that follows its newest 6.x version, with a mail for each failure.
apiVersion: cd.wardn.space/v1alpha1
kind: App
metadata:
  name: podinfo
  namespace: shop
spec:
  source:
    type: HelmChart
    helmChart:
      repoURL: oci://ghcr.io/stefanprodan/charts
      chart: podinfo
      version: 6.x
      values:
        replicaCount: 2
  destination:
    namespace: shop
  syncPolicy: {automated: true, prune: true}
  notifications:
    email:
      to: [ops@example.com]
      secretRef: {name: smtp}
    template: |
      {{ .namespace }}/{{ .name }}: {{ .event }} at {{ .revision }}
      {{ .message }}
    onSyncFailure: true
    onHealthDegraded: true
