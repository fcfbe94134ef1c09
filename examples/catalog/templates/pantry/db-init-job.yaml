apiVersion: batch/v1
kind: Job
metadata:
  name: db-init
spec:
  template:
    spec:
      restartPolicy: OnFailure
      securityContext:
        runAsNonRoot: true
        runAsUser: 999
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: psql
          image: {{ .db.clientImage }}
          command:
            - sh
            - -c
            # It runs again whenever it changes, so every statement is safe to repeat.
            - |
              psql --set ON_ERROR_STOP=1 <<'SQL'
              \getenv name DB_NAME
              \getenv password DB_PASSWORD
              SELECT format('CREATE ROLE %I LOGIN', :'name') WHERE NOT EXISTS (SELECT FROM pg_roles WHERE rolname = :'name') \gexec
              ALTER ROLE :"name" PASSWORD :'password';
              SELECT format('CREATE DATABASE %I OWNER %I', :'name', :'name') WHERE NOT EXISTS (SELECT FROM pg_database WHERE datname = :'name') \gexec
              SQL
          env:
            - name: PGHOST
              value: {{ quote .db.host }}
            - name: PGPORT
              value: {{ quote .db.port }}
            - name: PGUSER
              value: {{ quote .db.admin }}
            - name: PGPASSWORD
              valueFrom:
                secretKeyRef:
                  name: pantry-secrets
                  key: store.password
            - name: DB_NAME
              value: {{ quote .db.name }}
            - name: DB_PASSWORD
              valueFrom:
                secretKeyRef:
                  name: pantry-secrets
                  key: dbPassword
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop: [ALL]
