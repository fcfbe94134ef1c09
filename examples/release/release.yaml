# holdfast render -f examples/release/release.yaml --package examples/release/package.yaml
apiVersion: kubocd.kubotal.io/v1alpha1
kind: Context
metadata:
  name: production
spec:
  context:
    domain: example.com
---
apiVersion: kubocd.kubotal.io/v1alpha1
kind: Release
metadata:
  name: shop
spec:
  package:
    repository: registry.example.com/packages/shop
    tag: 1.0.0
  contexts:
    - name: production
  parameters:
    host: "{{ .Release.metadata.name }}"
    replicas: 2
