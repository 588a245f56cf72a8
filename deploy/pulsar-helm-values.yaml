# Values that put the agent into Apache Pulsar's Helm chart, version 4.7.0.
# Change the three lines that say "yours". docs/guides/kubernetes.md has the steps.

auth:
  authentication:
    enabled: true
    jwt:
      enabled: true
      # Without its keys and tokens, a new cluster would wait for ever. Existing ones are kept.
      generateSecrets:
        enabled: true
  authorization:
    enabled: true

broker:
  # Pulsar's image cannot write to its `lib`, so the JAR comes in a volume.
  initContainers: &copyTheJar
    - name: beamgate-agent
      image: registry.example.com/beamgate:0.2.0 # yours, built from the Dockerfile
      command: [sh, -c, cp /opt/beamgate/dist/agent/*.jar /beamgate/agent.jar]
      volumeMounts:
        - { name: beamgate, mountPath: /beamgate }
  extraVolumes: &volumes
    - &jarVolume { name: beamgate, emptyDir: {} }
    - { name: beamgate-token, secret: { secretName: beamgate-agent } }
  extraVolumeMounts: &mounts
    - &jarMount { name: beamgate, mountPath: /beamgate }
    - { name: beamgate-token, mountPath: /beamgate-token, readOnly: true }
  # A new pod has no snapshot, and waits up to ten minutes for one. Without this probe, the
  # liveness probe would end that wait after two.
  probe: &patientStart
    startup: { enabled: true, initialDelaySeconds: 30, periodSeconds: 10, failureThreshold: 90 }
  # These names have no dots, because the chart's shell drops variables that do. A name with
  # PULSAR_PREFIX_ wins over the chart's own line, and is no duplicate key.
  configData:
    PULSAR_EXTRA_CLASSPATH: /beamgate/agent.jar
    authorizationProvider: io.beamgate.pulsar.BeamgateAuthorizer
    PULSAR_PREFIX_beamgateServerUrl: &server https://beamgate.example.com # yours
    PULSAR_PREFIX_beamgateTokenFile: /beamgate-token/beamgate.token
    PULSAR_PREFIX_beamgateCacheDir: /beamgate/cache
    PULSAR_PREFIX_beamgateStartupWaitMs: "600000"
    # The chart adds its client, `admin`, whom no policy or revocation could then stop.
    # While you migrate, add `admin` here again.
    PULSAR_PREFIX_superUserRoles: &superusers broker-admin,proxy-admin
    # Set this to "false" if any client behind the proxy signs in by certificate: it would be refused.
    authenticateOriginalAuthData: "true"

# The proxy needs the JAR only for OpenID Connect.
proxy:
  initContainers: *copyTheJar
  extraVolumes: [*jarVolume]
  extraVolumeMounts: [*jarMount]
  configData:
    PULSAR_EXTRA_CLASSPATH: /beamgate/agent.jar

# This counts only with `components.function_worker: true`.
function_worker:
  initContainers: *copyTheJar
  extraVolumes: *volumes
  extraVolumeMounts: *mounts
  probe: *patientStart
  configData:
    PULSAR_EXTRA_CLASSPATH: /beamgate/agent.jar
    PF_authorizationProvider: io.beamgate.pulsar.BeamgateAuthorizer
    PF_proxyRoles: proxy-admin
    # A worker that authorizes reads the metadata store, and the chart does not name it.
    PF_configurationMetadataStoreUrl: zk:pulsar-zookeeper:2181 # yours: the brokers' metadataStoreUrl
    PF_properties_beamgateServerUrl: *server
    PF_properties_beamgateTokenFile: /beamgate-token/beamgate.token
    PF_properties_beamgateCacheDir: /beamgate/cache
    PF_properties_beamgateStartupWaitMs: "600000"
  # Here, only a variable of the container can replace one of the chart's.
  extraEnvs:
    - { name: PF_superUserRoles, value: *superusers }
