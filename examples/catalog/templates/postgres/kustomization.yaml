apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: {{ .namespace }}
labels:
  - includeSelectors: true
    pairs:
      app: postgres
resources:
  - deployment.yaml
  - pvc.yaml
  - service.yaml
