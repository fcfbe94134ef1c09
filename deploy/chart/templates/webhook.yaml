{{- $secret := include "holdfast.certificateSecret" . }}
{{- $args := include "holdfast.sharedArgs" . | fromJsonArray }}
{{- if $secret }}{{ $args = append $args "--tls-dir=/etc/holdfast/tls" }}{{ end }}
{{ include "holdfast.deployment" (list . "webhook" $args "") }}
          ports:
            - {name: admission, containerPort: 9443}
            - {name: metrics, containerPort: 8081}
          {{- with .Values.webhook.env }}
          env:
            {{- toYaml . | nindent 12 }}
          {{- end }}
      {{- if $secret }}
          volumeMounts:
            - {name: tls, mountPath: /etc/holdfast/tls, readOnly: true}
      volumes:
        - name: tls
          secret: {secretName: {{ quote $secret }}}
      {{- end }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "holdfast.metadata" (list . "webhook") | nindent 2 }}
spec:
  selector:
    {{- include "holdfast.selector" "webhook" | nindent 4 }}
  ports:
    - {name: admission, port: 443, targetPort: admission}
    - {name: metrics, port: 8081, targetPort: metrics}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "holdfast.metadata" (list . "webhook") | nindent 2 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "holdfast.selector" "webhook" | nindent 6 }}
