{{- define "beamgate.name" -}}
{{ ternary .Release.Name (printf "%s-beamgate" .Release.Name) (contains "beamgate" .Release.Name) | trunc 50 | trimSuffix "-" }}
{{- end }}

{{- define "beamgate.selector" -}}
app.kubernetes.io/name: beamgate
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "beamgate.labels" -}}
{{ include "beamgate.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{- define "beamgate.scheme" -}}
{{ if .Values.tls.secretName }}https{{ else }}http{{ end }}
{{- end }}

{{- define "beamgate.publicUrl" -}}
{{ .Values.publicUrl | default (ternary (printf "https://%s" .Values.ingress.host) "" .Values.ingress.enabled) }}
{{- end }}
