{{- if .Values.alerts.enabled }}
{{- $links := printf "runbook_url: %s/" (trimSuffix "/" .Values.alerts.docsUrl) }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ include "beamgate.name" . }}
  labels: {{- merge (include "beamgate.labels" . | fromYaml) .Values.alerts.labels | toYaml | nindent 4 }}
spec: {{- .Files.Get "monitoring/alerts.yaml" | replace "runbook_url: docs/" $links | nindent 2 }}
{{- end }}
