# holdfast render -f examples/catalog/apps.yaml --source .
apiVersion: holdfast.dev/v1alpha1
kind: Catalog
metadata:
  name: default
spec:
  git:
    repoURL: https://git.example.com/holdfast.git
    path: examples/catalog/templates
  config:
    cloud:
      internalDomain: internal.example.com
---
apiVersion: cd.wardn.space/v1alpha1
kind: App
metadata:
  name: main-db
spec:
  source:
    type: Catalog
    catalog:
      template: postgres
  destination:
    namespace: main-db
  syncPolicy: { automated: true, prune: true, selfHeal: true }
---
apiVersion: cd.wardn.space/v1alpha1
kind: App
metadata:
  name: pantry
spec:
  source:
    type: Catalog
    catalog:
      template: pantry
      params:
        domain: food.internal.example.com
      requires:
        store: main-db
  destination:
    namespace: pantry
  syncPolicy: { automated: true, prune: true, selfHeal: true }
