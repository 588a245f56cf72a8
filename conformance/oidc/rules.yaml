- name: an issuer's rules apply to it alone
  settings:
    openIDAllowedTokenIssuers: https://id.example,https://ci.example
    openIDIssuer_ci_Url: https://ci.example
    openIDIssuer_ci_Audiences: builds
    openIDIssuer_ci_RoleClaim: job
    openIDIssuer_ci_GroupsClaim: teams
  issuers: { https://ci.example: [rsa] }
  shared: [[https://id.example, https://ci.example]]
  steps:
    - token: { claims: { iss: https://ci.example, aud: builds, job: deploy, teams: [ops], groups: [x] } }
      expect: { principal: deploy, groups: [ops] }
    - { token: { claims: { iss: https://ci.example, job: deploy } }, expect: INVALID_JWT_CLAIM }
    - { token: { claims: { aud: builds } }, expect: INVALID_JWT_CLAIM }
    - token: { claims: { job: deploy, teams: [ops] } }

- name: rules can be spelled without underscores
  settings:
    openIDAllowedTokenIssuers: https://id.example,https://ci.example
    openIDIssuerCiUrl: https://ci.example
    openIDIssuerCiAudiences: builds
    openIDIssuerCiPrefix: 'ci:'
  issuers: { https://ci.example: [rsa] }
  shared: []
  steps:
    - { token: { claims: { iss: https://ci.example, aud: builds } }, expect: { principal: 'ci:alice' } }
    - { token: { claims: { iss: https://ci.example } }, expect: INVALID_JWT_CLAIM }

- name: a rule that is not given is the shared one
  settings:
    openIDRoleClaim: app
    openIDGroupsClaim: teams
    openIDIssuer_main_Url: https://id.example
  token: { claims: { app: loader, teams: [ops] } }
  expect: { principal: loader, groups: [ops] }

- name: a prefix keeps issuers out of one another's names
  settings:
    openIDAllowedTokenIssuers: https://id.example,https://ci.example
    openIDIssuer_ci_Url: https://ci.example
    openIDIssuer_ci_Prefix: 'ci:'
  issuers: { https://ci.example: [rsa] }
  shared: []
  steps:
    - token: { claims: { iss: https://ci.example, sub: admin, groups: [admins] } }
      expect: { principal: 'ci:admin', groups: ['ci:admins'] }
    - { token: { claims: { sub: 'ci:admin' } }, expect: INVALID_JWT_CLAIM, cause: prefix }
    - { token: { claims: { groups: ['ci:admins', eu] } }, expect: { groups: [eu] } }

- name: where one prefix begins another, the longer owns the name
  settings:
    openIDAllowedTokenIssuers: https://id.example,https://ci.example
    openIDIssuer_main_Url: https://id.example
    openIDIssuer_main_Prefix: acme-
    openIDIssuer_ci_Url: https://ci.example
    openIDIssuer_ci_Prefix: acme-ci-
  issuers: { https://ci.example: [rsa] }
  steps:
    - { token: { claims: { iss: https://ci.example } }, expect: { principal: acme-ci-alice } }
    - { token: { claims: { sub: ci-alice } }, expect: INVALID_JWT_CLAIM }

- name: every required claim must hold one of its values
  settings:
    openIDIssuer_main_Url: https://id.example
    openIDIssuer_main_RequiredClaims: env=prod, env = stage, verified=true, org.id=42, scp=a=b
  steps:
    - token: { claims: &good { env: prod, verified: true, org: { id: 42 }, scp: [x, a=b] } }
    - token: { claims: { <<: *good, env: stage, verified: 'true', org: { id: '42' } } }
    - { token: { claims: { <<: *good, env: production } }, expect: INVALID_JWT_CLAIM }
    - { token: { claims: { <<: *good, verified: false } }, expect: INVALID_JWT_CLAIM }
    - { token: { claims: { <<: *good, scp: [[a=b]] } }, expect: INVALID_JWT_CLAIM }
    - { token: { claims: { <<: *good, org: null } }, expect: INVALID_JWT_CLAIM, cause: '`org.id`' }

- name: a token type tells access tokens from ID tokens
  settings: { openIDIssuer_main_Url: https://id.example, openIDIssuer_main_TokenType: at+jwt }
  steps:
    - token: { header: { typ: at+jwt } }
    - token: { header: { typ: application/AT+JWT } }
    - { token: { header: { typ: JWT } }, expect: INVALID_JWT_CLAIM }
    - { token: { header: { typ: null } }, expect: INVALID_JWT_CLAIM }

- name: rules for an issuer that is not allowed
  settings: { openIDIssuer_main_Url: https://id.example/, openIDIssuer_main_Prefix: 'main:' }
  refuses: openIDIssuer_main_Url

- name: rules for no issuer
  settings: { openIDIssuer_main_Prefix: 'main:' }
  refuses: openIDIssuer_main_Url

- name: two sets of rules for one issuer
  settings: { openIDIssuer_a_Url: https://id.example, openIDIssuer_b_Url: https://id.example }
  refuses: openIDIssuer_b_Url

- name: a mistyped rule
  settings: { openIDIssuer_main_Url: https://id.example, openIDIssuer_main_Prefx: 'main:' }
  refuses: openIDIssuer_main_Prefx

- name: a required claim with no value
  settings: { openIDIssuer_main_Url: https://id.example, openIDIssuer_main_RequiredClaims: 'env=a,b' }
  refuses: openIDIssuer_main_RequiredClaims

- name: an issuer left with no audience
  settings:
    openIDAllowedTokenIssuers: https://id.example,https://ci.example
    openIDAllowedAudiences: ''
    openIDIssuer_ci_Url: https://ci.example
    openIDIssuer_ci_Audiences: builds
  refuses: openIDAllowedAudiences
