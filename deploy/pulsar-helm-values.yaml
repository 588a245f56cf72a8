# Values that put the agent into the brokers of Apache Pulsar's Helm chart (written for 4.7).
# Untested: no Kubernetes cluster was available to install them. See docs/deploy.md.

auth:
  authentication:
    enabled: true
    jwt:
      enabled: true
  authorization:
    enabled: true
  # These roles are beyond every policy and revocation. Give people `admin` on the cluster instead.
  superUsers:
    broker: broker-admin
    proxy: proxy-admin
    client: admin

broker:
  # The brokers' image cannot write to its `lib`, so the JAR comes in a volume.
  initContainers:
    - name: beamgate-agent
      image: registry.example.com/beamgate:0.2.0 # built from this project's Dockerfile
      command: [sh, -c, cp /opt/beamgate/dist/agent/*.jar /beamgate/agent.jar]
      volumeMounts:
        - { name: beamgate, mountPath: /beamgate }
  extraVolumes:
    - name: beamgate
      emptyDir: {}
    - name: beamgate-token
      secret: { secretName: beamgate-agent }
  extraVolumeMounts:
    - { name: beamgate, mountPath: /beamgate }
    - { name: beamgate-token, mountPath: /beamgate-token, readOnly: true }
  # These names have no dots, because the chart's shell drops variables that do.
  configData:
    PULSAR_EXTRA_CLASSPATH: /beamgate/agent.jar
    authorizationProvider: io.beamgate.pulsar.BeamgateAuthorizer
    # Set this to "false" if any client behind the proxy signs in by certificate: it would be refused.
    authenticateOriginalAuthData: "true"
    PULSAR_PREFIX_beamgateServerUrl: https://beamgate.example.com
    PULSAR_PREFIX_beamgateTokenFile: /beamgate-token/beamgate.token
    PULSAR_PREFIX_beamgateCacheDir: /beamgate/cache
    # A new pod has no cached snapshot. It should wait for the server, not turn ready without one.
    PULSAR_PREFIX_beamgateStartupWaitMs: "600000"

proxy:
  configData:
    forwardAuthorizationCredentials: "true"
