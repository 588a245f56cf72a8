# Values that let Pulsar's clients sign in by OpenID Connect. Pass them after pulsar-helm-values.yaml.
# Pulsar's own programs keep their static tokens. Change the three lines that say "yours".

auth:
  authentication:
    openid:
      enabled: true
      openIDAllowedTokenIssuers: [&issuer https://sso.example.com/realms/acme] # yours
      openIDAllowedAudiences: [&audience pulsar] # yours
      openIDRoleClaim: &roleClaim sub
      openIDTokenIssuerTrustCertsFilePath: ""
      # Twice the proxy's refresh check, so that it passes on no token that a broker takes for expired.
      openIDAcceptedTimeLeewaySeconds: "30"

broker:
  configData:
    # The chart names Pulsar's own OpenID provider, which gives no token groups. This line wins.
    PULSAR_PREFIX_authenticationProviders: &providers org.apache.pulsar.broker.authentication.AuthenticationProviderToken,io.beamgate.pulsar.BeamgateOidcProvider
    PULSAR_PREFIX_openIDGroupsClaim: &groupsClaim groups # yours

proxy:
  configData:
    PULSAR_PREFIX_authenticationProviders: *providers
    PULSAR_PREFIX_openIDGroupsClaim: *groupsClaim
    PULSAR_PREFIX_authenticationRefreshCheckSeconds: "15"

# The chart gives a separate worker no OpenID settings. It splits these names at `_`, so write a
# rule for one issuer without any: PF_properties_openIDIssuerGithubUrl.
function_worker:
  configData:
    PF_properties_openIDAllowedTokenIssuers: *issuer
    PF_properties_openIDAllowedAudiences: *audience
    PF_properties_openIDRoleClaim: *roleClaim
    PF_properties_openIDGroupsClaim: *groupsClaim
  # Helm replaces a list whole, so this repeats the other file's entry.
  extraEnvs:
    - { name: PF_superUserRoles, value: "broker-admin,proxy-admin" }
    - { name: PF_authenticationProviders, value: *providers }
