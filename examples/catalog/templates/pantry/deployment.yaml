apiVersion: apps/v1
kind: Deployment
metadata:
  name: pantry
spec:
  replicas: {{ .replicas }}
  selector:
    matchLabels:
      component: web
  template:
    metadata:
      labels:
        component: web
    spec:
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: web
          image: {{ .image }}
          env:
            - name: PUBLIC_URL
              value: {{ quote .publicUrl }}
            - name: PGWEB_DATABASE_URL
              valueFrom:
                secretKeyRef:
                  name: pantry-secrets
                  key: dbUrl
            - name: PGWEB_AUTH_USER
              value: admin
            - name: PGWEB_AUTH_PASS
              valueFrom:
                secretKeyRef:
                  name: pantry-secrets
                  key: loginPassword
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop: [ALL]
