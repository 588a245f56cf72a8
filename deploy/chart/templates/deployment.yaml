{{- $name := include "beamgate.name" . }}
{{- $scheme := include "beamgate.scheme" . }}
{{- $secret := required "set `secretName` to a Secret with `admin-token` and `secret-key`" .Values.secretName }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
  labels: {{- include "beamgate.labels" . | nindent 4 }}
spec:
  replicas: {{ .Values.replicas }}
  # Servers of two versions must never share a database. Brokers go on deciding meanwhile.
  strategy:
    type: Recreate
  selector:
    matchLabels: {{- include "beamgate.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- merge (include "beamgate.labels" . | fromYaml) .Values.podLabels | toYaml | nindent 8 }}
      annotations:
        checksum/oidc: {{ toJson .Values.oidc.settings | sha256sum | quote }}
        {{- with .Values.podAnnotations }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext: {{ toJson .Values.podSecurityContext }}
      imagePullSecrets: {{ toJson .Values.image.pullSecrets }}
      priorityClassName: {{ quote .Values.priorityClassName }}
      nodeSelector: {{ toJson .Values.nodeSelector }}
      tolerations: {{ toJson .Values.tolerations }}
      affinity: {{ toJson .Values.affinity }}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- include "beamgate.selector" . | nindent 14 }}
      containers:
        - name: beamgate
          image: "{{ required "set `image.repository` to an image built from the Dockerfile" .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}"
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          command: [beamgate, serve]
          args:
            - {{ printf "--host=%s" .Values.host | quote }}
            - --port={{ .Values.port }}
            {{- if .Values.tls.secretName }}
            - --tls-cert=/etc/beamgate/tls/tls.crt
            - --tls-key=/etc/beamgate/tls/tls.key
            {{- end }}
            {{- with include "beamgate.publicUrl" . }}
            - {{ printf "--public-url=%s" . | quote }}
            {{- end }}
            {{- range .Values.trustProxy }}
            - {{ printf "--trust-proxy=%s" . | quote }}
            {{- end }}
            {{- if .Values.oidc.settings }}
            - --oidc-config=/etc/beamgate/oidc/sign-in.conf
            {{- end }}
            {{- with .Values.oidc.clientId }}
            - {{ printf "--oidc-client-id=%s" . | quote }}
            {{- end }}
            {{- range .Values.extraArgs }}
            - {{ quote . }}
            {{- end }}
          env:
            - name: BEAMGATE_DATA
              value: /data
            - name: BEAMGATE_ADMIN_TOKEN
              valueFrom:
                secretKeyRef: { name: {{ quote $secret }}, key: admin-token }
            - name: BEAMGATE_SECRET_KEY
              valueFrom:
                secretKeyRef: { name: {{ quote $secret }}, key: secret-key }
            {{- with .Values.database.url }}
            - name: BEAMGATE_DATABASE
              value: {{ if $.Values.database.caSecretName }}{{ printf "%s%ssslrootcert=/etc/beamgate/database/ca.crt" . (contains "?" . | ternary "&" "?") | quote }}{{ else }}{{ quote . }}{{ end }}
            - name: PGPASSWORD
              valueFrom:
                secretKeyRef: { name: {{ quote $secret }}, key: database-password, optional: true }
            {{- end }}
            {{- if .Values.oidc.clientId }}
            - name: BEAMGATE_OIDC_CLIENT_SECRET
              valueFrom:
                secretKeyRef: { name: {{ quote $secret }}, key: oidc-client-secret, optional: true }
            {{- end }}
            {{- with .Values.extraEnv }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          ports:
            - name: {{ $scheme }}
              containerPort: {{ .Values.port }}
          # The first start after an upgrade migrates the database, and may take up to an hour.
          startupProbe:
            httpGet: { path: /healthz, port: {{ $scheme }}, scheme: {{ upper $scheme }} }
            periodSeconds: 2
            failureThreshold: 1800
          livenessProbe:
            httpGet: { path: /healthz, port: {{ $scheme }}, scheme: {{ upper $scheme }} }
            timeoutSeconds: 5
            failureThreshold: 6
          # On a full disk the server must stay in service, since brokers still need its snapshots.
          readinessProbe:
            httpGet: { path: "/readyz?write=false", port: {{ $scheme }}, scheme: {{ upper $scheme }} }
            periodSeconds: 5
            timeoutSeconds: 5
          resources: {{ toJson .Values.resources }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - { name: data, mountPath: /data }
            - { name: tmp, mountPath: /tmp }
            {{- if .Values.tls.secretName }}
            - { name: tls, mountPath: /etc/beamgate/tls, readOnly: true }
            {{- end }}
            {{- if .Values.database.caSecretName }}
            - { name: database, mountPath: /etc/beamgate/database, readOnly: true }
            {{- end }}
            {{- if .Values.oidc.settings }}
            - { name: oidc, mountPath: /etc/beamgate/oidc, readOnly: true }
            {{- end }}
            {{- with .Values.extraVolumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
      volumes:
        - name: data
          {{- if .Values.database.url }}
          emptyDir: {}
          {{- else }}
          persistentVolumeClaim:
            claimName: {{ .Values.persistence.existingClaim | default $name | quote }}
          {{- end }}
        - name: tmp
          emptyDir: {}
        {{- with .Values.tls.secretName }}
        - name: tls
          secret: { secretName: {{ quote . }} }
        {{- end }}
        {{- with .Values.database.caSecretName }}
        - name: database
          secret:
            secretName: {{ quote . }}
            items: [{ key: ca.crt, path: ca.crt }]
        {{- end }}
        {{- if .Values.oidc.settings }}
        - name: oidc
          configMap: { name: {{ $name }}-oidc }
        {{- end }}
        {{- with .Values.extraVolumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
