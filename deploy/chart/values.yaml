# docs/guides/kubernetes.md explains these values. None holds a secret: each names a Secret of yours.

image:
  # Required. Build it from the project's Dockerfile.
  repository: ""
  # By default, the chart's version.
  tag: ""
  pullPolicy: IfNotPresent
  # Example: [{ name: registry }]
  pullSecrets: []

# Required. A Secret with these keys:
#   admin-token          the first administrator's API token
#   secret-key           32 bytes in base64, which encrypt stored secrets
#   database-password    if `database.url` is set and PostgreSQL asks for one
#   oidc-client-secret   if the console's client has one
secretName: ""

# More than one needs `database.url`.
replicas: 1

database:
  # PostgreSQL, without the password. If this is empty, the server uses SQLite on a volume.
  # Example: postgres://beamgate@db.example.com/beamgate?sslmode=verify-full
  url: ""
  # A Secret whose `ca.crt` is the authority of the database's certificate.
  caSecretName: ""

# The volume for SQLite. It stays when the release is uninstalled.
persistence:
  # It must hold the audit trail, which is 20 GiB at most unless `--audit-size` says otherwise.
  size: 32Gi
  storageClassName: ""
  existingClaim: ""

# Where the server listens in its pod. In an IPv6 cluster, set the host to "::".
host: 0.0.0.0
port: 7650

# Brokers need HTTPS: set `tls.secretName`, or enable the ingress, or both.
tls:
  # A Secret of the type kubernetes.io/tls. The server takes a renewed certificate without a restart.
  secretName: ""

ingress:
  enabled: false
  className: ""
  host: ""
  # Leave it empty if the controller has a certificate for the host already.
  tlsSecretName: ""
  # Added to the chart's own, which are for ingress-nginx. These win.
  annotations: {}

# The address at which browsers reach the server. By default, that of the ingress.
publicUrl: ""
# The address ranges of the proxies whose X-Forwarded-* headers count, such as the ingress's pods.
trustProxy: []

service:
  type: ClusterIP
  port: 7650
  annotations: {}

# Single sign-on to the console and the API.
oidc:
  # `openID` settings, such as openIDAllowedTokenIssuers and openIDAllowedAudiences.
  settings: {}
  clientId: ""

# These two need the Prometheus operator.
serviceMonitor:
  enabled: false
  labels: {}
  interval: 30s
  # With `tls.secretName`: how Prometheus checks the certificate, such as `ca` and `serverName`.
  tlsConfig: {}
  # Refusals by tenant.
  tenants:
    # A Secret whose `token` is an auditor's API token.
    secretName: ""
    services: [pulsar]
alerts:
  enabled: false
  labels: {}
  # Where your copy of the folder `docs` can be read. Each alert links to its runbook there.
  docsUrl: docs

# A ConfigMap with the dashboard, for Grafana's sidecar.
dashboard:
  enabled: false
  labels:
    grafana_dashboard: "1"

# Large plans and reports run in further processes, each with up to 1 GiB of heap. If you set a
# memory limit, lower that with `--job-memory`.
resources:
  requests:
    cpu: 500m
    memory: 1Gi

# Further options of `beamgate serve`, such as --audit-days=30.
extraArgs: []
extraEnv: []
extraVolumes: []
extraVolumeMounts: []

podAnnotations: {}
podLabels: {}
# On OpenShift, set the three ids to null.
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 1000
  runAsGroup: 1000
  fsGroup: 1000
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile:
    type: RuntimeDefault
priorityClassName: ""
nodeSelector: {}
tolerations: []
affinity: {}
