apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: {{ .namespace }}
labels:
  - includeSelectors: true
    pairs:
      app: pantry
resources:
  - db-init-job.yaml
  - deployment.yaml
  - ingress.yaml
  - service.yaml
