apiVersion: v1
kind: Service
metadata:
  name: pantry
spec:
  selector:
    component: web
  ports:
    - port: 80
      targetPort: 8081
