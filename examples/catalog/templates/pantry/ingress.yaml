apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: pantry
spec:
  tls:
    - hosts: [{{ quote .domain }}]
      secretName: {{ .tlsSecretName }}
  rules:
    - host: {{ .domain }}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: pantry
                port:
                  number: 80
