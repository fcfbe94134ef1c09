# holdfast render -f examples/warbleapp
apiVersion: warble.io/v1alpha1
kind: WarbleApp
metadata:
  name: reviews
spec:
  stack: api
  image: registry.example.com/shop/reviews:1.4.0
  port: 8000
  resources:
    requests: {cpu: 250m, memory: 256Mi}
  env:
    - name: DATABASE_URL
      valueFrom:
        secretKeyRef: {name: reviews, key: database-url}
  readinessProbe:
    httpGet: {path: /healthz, port: 8000}
  ingress:
    enabled: true
    host: reviews.example.com
    tlsEnabled: true
  scaling:
    minReplicas: 2
    maxReplicas: 6
    cpuPercent: 70
  config:
    settings.toml: |
      page_size = 20
  metrics:
    interval: 30s
  mlServing:
    enabled: true
    modelUri: s3://models/reviews/3
    runtime: mlserver
