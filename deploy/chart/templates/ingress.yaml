{{- define "beamgate.nginx" -}}
# A broker hands over its whole snapshot after a restore.
nginx.ingress.kubernetes.io/proxy-body-size: 256m
# An administrator's job may take five minutes.
nginx.ingress.kubernetes.io/proxy-read-timeout: "360"
nginx.ingress.kubernetes.io/proxy-send-timeout: "360"
# Otherwise nginx would take the whole body from a caller whom the server is about to refuse.
nginx.ingress.kubernetes.io/proxy-request-buffering: "off"
nginx.ingress.kubernetes.io/force-ssl-redirect: "true"
nginx.ingress.kubernetes.io/backend-protocol: {{ include "beamgate.scheme" . | upper }}
{{- end }}

{{- if .Values.ingress.enabled }}
{{- $host := required "set `ingress.host`" .Values.ingress.host }}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: {{ include "beamgate.name" . }}
  labels: {{- include "beamgate.labels" . | nindent 4 }}
  annotations: {{- mergeOverwrite (include "beamgate.nginx" . | fromYaml) .Values.ingress.annotations | toYaml | nindent 4 }}
spec:
  {{- with .Values.ingress.className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  tls:
    - hosts: [{{ quote $host }}]
      {{- with .Values.ingress.tlsSecretName }}
      secretName: {{ quote . }}
      {{- end }}
  rules:
    - host: {{ quote $host }}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: {{ include "beamgate.name" . }}
                port:
                  name: {{ include "beamgate.scheme" . }}
{{- end }}
