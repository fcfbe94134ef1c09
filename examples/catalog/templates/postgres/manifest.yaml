name: postgres
is: postgres
description: A PostgreSQL server that other apps keep their databases in
version: "17"
defaultConfig:
  namespace: postgres
  image: postgres:17
  storage: 1Gi
  port: 5432
  user: postgres
  host: postgres.{{ .app.namespace }}.svc
defaultSecrets:
  - key: password
