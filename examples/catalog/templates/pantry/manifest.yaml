name: pantry
is: pantry
description: A web page for browsing a database of its own
version: 0.16.2
requires:
  - name: postgres
    alias: store
defaultConfig:
  namespace: pantry
  image: sosedoff/pgweb:0.16.2
  replicas: 1
  domain: pantry.{{ .cloud.internalDomain }}
  publicUrl: https://{{ .app.domain }}
  tlsSecretName: wildcard-internal-wild-cloud-tls
  db:
    name: pantry
    host: "{{ .apps.store.host }}"
    port: "{{ .apps.store.port }}"
    admin: "{{ .apps.store.user }}"
    clientImage: "{{ .apps.store.image }}"
defaultSecrets:
  - key: loginPassword
  - key: dbPassword
  - key: dbUrl
    default: "postgres://{{ .app.db.name }}:{{ .secrets.dbPassword }}@{{ .app.db.host }}:{{ .app.db.port }}/{{ .app.db.name }}?sslmode=disable"
requiredSecrets:
  - store.password
