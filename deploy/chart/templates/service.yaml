{{- $scheme := include "beamgate.scheme" . }}
apiVersion: v1
kind: Service
metadata:
  name: {{ include "beamgate.name" . }}
  labels: {{- include "beamgate.labels" . | nindent 4 }}
  annotations: {{ toJson .Values.service.annotations }}
spec:
  type: {{ .Values.service.type }}
  selector: {{- include "beamgate.selector" . | nindent 4 }}
  ports:
    - name: {{ $scheme }}
      appProtocol: {{ $scheme }}
      port: {{ .Values.service.port }}
      targetPort: {{ $scheme }}
