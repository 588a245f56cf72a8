{{- if .Values.dashboard.enabled }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "beamgate.name" . }}-dashboard
  labels: {{- merge (include "beamgate.labels" . | fromYaml) .Values.dashboard.labels | toYaml | nindent 4 }}
data:
  beamgate.json: {{ .Files.Get "monitoring/dashboard.json" | quote }}
{{- end }}
