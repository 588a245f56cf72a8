- name: all thirteen settings, as text with stray spaces
  settings:
    openIDAllowedTokenIssuers: ' https://other.example , https://id.example, '
    openIDAllowedAudiences: ' pulsar '
    openIDRoleClaim: sub
    openIDAcceptedTimeLeewaySeconds: '0'
    openIDTokenIssuerTrustCertsFilePath: $dir/issuer-ca.pem
    openIDRequireIssuersUseHttps: 'TRUE'
    openIDCacheSize: '5'
    openIDCacheRefreshAfterWriteSeconds: '64800'
    openIDCacheExpirationSeconds: '86400'
    openIDKeyIdCacheMissRefreshSeconds: '300 '
    openIDHttpConnectionTimeoutMillis: '10000'
    openIDHttpReadTimeoutMillis: '10000'
    openIDFallbackDiscoveryMode: DISABLED
    anyOtherLine: is ignored
  token: {}

- name: an empty value is unset
  settings: { openIDRoleClaim: '', openIDCacheSize: ' ', openIDRequireIssuersUseHttps: '' }
  token: {}
  pulsar: { gives: INVALID_JWT_CLAIM, differs: Empty values }

- name: a name may keep its `PULSAR_PREFIX_`
  settings:
    openIDAllowedAudiences: ''
    PULSAR_PREFIX_openIDAllowedAudiences: events
    PULSAR_PREFIX_openIDRoleClaim: app
  token: { claims: { aud: events, app: loader } }
  expect: { principal: loader }
  pulsar: { gives: refuses to start, differs: "`PULSAR_PREFIX_`" }

- name: two values for one setting
  settings: { PULSAR_PREFIX_openIDAllowedAudiences: events }
  refuses: openIDAllowedAudiences
  pulsar: { gives: starts, differs: Mistakes }

- name: no issuer
  settings: { openIDAllowedTokenIssuers: '' }
  refuses: openIDAllowedTokenIssuers

- name: no audience
  settings: { openIDAllowedAudiences: ' , ' }
  refuses: openIDAllowedAudiences

- name: an issuer on plain HTTP
  settings: { openIDAllowedTokenIssuers: http://id.example }
  refuses: openIDAllowedTokenIssuers

- name: an issuer that is not a URL
  settings: { openIDAllowedTokenIssuers: id.example }
  refuses: openIDAllowedTokenIssuers

- name: issuers with no comma between them
  settings: { openIDAllowedTokenIssuers: https://id.example https://other.example }
  refuses: openIDAllowedTokenIssuers
  pulsar: { gives: starts, differs: Mistakes }

- name: a mistyped boolean
  settings: { openIDRequireIssuersUseHttps: ture }
  refuses: openIDRequireIssuersUseHttps
  pulsar: { gives: starts, differs: Mistakes }

- name: a number with a unit
  settings: { openIDAcceptedTimeLeewaySeconds: 5s }
  refuses: openIDAcceptedTimeLeewaySeconds
  pulsar: { gives: starts, differs: Mistakes }

- name: a negative number
  settings: { openIDCacheSize: -1 }
  refuses: openIDCacheSize

- name: a number that is too large
  settings: { openIDCacheExpirationSeconds: '2147483648' }
  refuses: openIDCacheExpirationSeconds
  pulsar: { gives: starts, differs: Mistakes }

- name: a timeout of nothing
  settings: { openIDHttpReadTimeoutMillis: 0 }
  refuses: openIDHttpReadTimeoutMillis
  pulsar: { gives: starts, differs: Mistakes }

- name: a mistyped mode
  settings: { openIDFallbackDiscoveryMode: disabled }
  refuses: openIDFallbackDiscoveryMode

- name: a mistyped name
  settings: { openIdRoleClaim: app }
  refuses: openIdRoleClaim
  pulsar: { gives: starts, differs: Mistakes }

- name: a trust file that is missing
  settings: { openIDTokenIssuerTrustCertsFilePath: $dir/missing.pem }
  refuses: openIDTokenIssuerTrustCertsFilePath

- name: a trust file with no certificate
  settings: { openIDTokenIssuerTrustCertsFilePath: $dir/empty.pem }
  files: { empty.pem: '' }
  refuses: openIDTokenIssuerTrustCertsFilePath

- name: a rule without underscores, whose issuer has no URL
  settings: { openIDIssuerCiPrefix: 'ci:' }
  refuses: openIDIssuerCiPrefix
