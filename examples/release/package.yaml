# holdfast pack examples/release/package.yaml -r registry.example.com/packages
apiVersion: v1alpha1
name: shop
tag: 1.0.0
description: The shop at {{ .Parameters.host }}.{{ .Context.domain }}
usage:
  text: Open https://{{ .Parameters.host }}.{{ .Context.domain }}
protected: true
schema:
  parameters:
    properties:
      host: { type: string, required: true }
      replicas: { type: integer, default: 1, minimum: 1 }
      cache: { type: boolean, default: true }
  context:
    properties:
      domain: { type: string, required: true }
roles: [shop]
modules:
  - name: cache
    source: { local: { path: charts/cache } }
    enabled: "{{ .Parameters.cache }}"
    values: |
      image: {{ (imageRedirect "docker.io/library/redis:7.4" .).url }}
  - name: web
    source: { local: { path: charts/web } }
    dependsOn: "{{ if .Parameters.cache }}[cache]{{ end }}"
    values: |
      image: {{ (imageRedirect "docker.io/library/nginx:1.27" .).url }}
      replicas: {{ .Parameters.replicas }}
      url: https://{{ .Parameters.host }}.{{ .Context.domain }}
