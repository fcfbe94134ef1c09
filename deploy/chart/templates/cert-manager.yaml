{{- with .Values.webhook.certificate.certManager }}
{{- if .enabled }}
{{- if not .issuerRef }}
{{/* Under a CA that lasts, a renewed certificate is trusted before any pod has it. */}}
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  {{- include "holdfast.metadata" (list $ "self-signed") | nindent 2 }}
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  {{- include "holdfast.metadata" (list $ "ca") | nindent 2 }}
spec:
  isCA: true
  commonName: holdfast-ca
  duration: 87600h
  privateKey: {rotationPolicy: Never}
  secretName: holdfast-ca
  issuerRef: {kind: Issuer, name: holdfast-self-signed}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  {{- include "holdfast.metadata" (list $ "ca") | nindent 2 }}
spec:
  ca: {secretName: holdfast-ca}
---
{{- end }}
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  {{- include "holdfast.metadata" (list $ "webhook") | nindent 2 }}
spec:
  dnsNames: [holdfast-webhook.{{ $.Release.Namespace }}.svc]
  secretName: {{ include "holdfast.certificateSecret" $ }}
  issuerRef:
    {{- .issuerRef | default (dict "kind" "Issuer" "name" "holdfast-ca") | toYaml | nindent 4 }}
{{- end }}
{{- end }}
