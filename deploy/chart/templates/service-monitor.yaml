{{- define "beamgate.endpoint" -}}
port: {{ include "beamgate.scheme" . }}
scheme: {{ include "beamgate.scheme" . }}
interval: {{ .Values.serviceMonitor.interval }}
# The label `service` names a Beamgate service. The operator would put the Kubernetes one there.
honorLabels: true
{{- with .Values.serviceMonitor.tlsConfig }}
tlsConfig: {{ toJson . }}
{{- end }}
{{- end }}

{{- if .Values.serviceMonitor.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ include "beamgate.name" . }}
  labels: {{- merge (include "beamgate.labels" . | fromYaml) .Values.serviceMonitor.labels | toYaml | nindent 4 }}
spec:
  selector:
    matchLabels: {{- include "beamgate.selector" . | nindent 6 }}
  endpoints:
    - path: /metrics
      {{- include "beamgate.endpoint" . | nindent 6 }}
    {{- with $tenants := .Values.serviceMonitor.tenants }}
    {{- range $tenants.secretName | empty | ternary list $tenants.services }}
    - path: /api/v1/services/{{ . }}/metrics
      {{- include "beamgate.endpoint" $ | nindent 6 }}
      authorization:
        credentials: { name: {{ quote $tenants.secretName }}, key: token }
      # Each endpoint needs labels of its own, or their series `up` would be one.
      relabelings:
        - { action: replace, targetLabel: endpoint, replacement: {{ printf "tenants-of-%s" . | quote }} }
    {{- end }}
    {{- end }}
{{- end }}
