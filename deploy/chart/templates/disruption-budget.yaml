{{- if gt (int .Values.replicas) 1 }}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ include "beamgate.name" . }}
  labels: {{- include "beamgate.labels" . | nindent 4 }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {{- include "beamgate.selector" . | nindent 6 }}
{{- end }}
