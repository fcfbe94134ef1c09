apiVersion: v1
kind: Service
metadata:
  name: postgres
spec:
  selector:
    component: database
  ports:
    - port: {{ .port }}
      targetPort: 5432
