{{- if .Values.serviceMonitor.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: holdfast
  namespace: {{ quote .Release.Namespace }}
  labels:
    {{- merge (include "holdfast.labels" . | fromYaml) .Values.serviceMonitor.labels | toYaml | nindent 4 }}
spec:
  selector:
    matchLabels:
      {{- include "holdfast.labels" . | nindent 6 }}
  endpoints:
    - port: metrics
      interval: {{ .Values.serviceMonitor.interval }}
      # A series about an App has the App's namespace, not the controller's.
      honorLabels: true
{{- end }}
