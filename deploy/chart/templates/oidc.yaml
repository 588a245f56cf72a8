{{- if .Values.oidc.settings }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "beamgate.name" . }}-oidc
  labels: {{- include "beamgate.labels" . | nindent 4 }}
data:
  sign-in.conf: |
    {{- range $setting, $value := .Values.oidc.settings }}
    {{ $setting }}={{ kindIs "float64" $value | ternary (int64 $value) $value | join "," }}
    {{- end }}
{{- end }}
