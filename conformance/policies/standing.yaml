# What is settled before the policies: the broker's own roles, modes and revocations.
at: 2030-01-01T00:00:00Z
broker: { superUserRoles: [broker, proxy], proxyRoles: [proxy] }
tenantModes: { moving: shadow }
revocations:
  - { kind: user, user: gone }
  - { kind: user, user: broker }
  - { kind: user, user: root }
  - { kind: token, user: robbed, token: &stolen aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa }
  - { kind: issued-before, user: reset, before: 2029-06-01T00:00:00Z }
policies:
  - { name: open, allow: [produce], subjects: [everyone], resources: [t] }
  - { name: closed, deny: [all], subjects: [user:broker, user:proxy], resources: [t] }
  - { name: sockets, allow: [consume], subjects: [user:proxy], resources: [sockets] }
  - { name: root, allow: [admin], subjects: [user:root], clusters: [standalone] }
tests:
  - { name: nothing reaches a superuser, user: broker, access: produce, resource: t/n/x, expect: allow, reason: superuser }
  - { name: a proxy passes beside its client, user: proxy, forClient: true, access: produce, resource: t/n/x, expect: allow, reason: proxy }
  - { user: proxy, forClient: true, operation: cluster.SUPERUSER, expect: allow }
  - { name: for itself a proxy is no superuser, user: proxy, access: produce, resource: t/n/x, expect: deny, policy: closed }
  - { user: proxy, operation: cluster.SUPERUSER, expect: deny, reason: not-allowed }
  - { user: proxy, access: consume, resource: sockets/n/x, expect: allow, policy: sockets }
  - { name: only a proxy passes for a client, user: a, forClient: true, access: consume, resource: t/n/x, expect: deny }
  - { user: proxy, forClient: true, operation: tenant.ADMIN, resource: t, expect: deny, reason: proxy-as-tenant-admin }
  - { user: gone, access: produce, resource: t/n/x, expect: deny, reason: revoked }
  - { name: a cluster's admin can be revoked, user: root, operation: cluster.SUPERUSER, expect: deny, reason: revoked }
  - { user: robbed, token: { id: *stolen }, access: produce, resource: t/n/x, expect: deny, reason: revoked }
  - { user: robbed, token: { id: &other bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb }, access: produce, resource: t/n/x, expect: allow }
  - { name: an unseen token may be the revoked one, user: robbed, token: unknown, access: produce, resource: t/n/x, expect: deny, reason: revoked }
  - { user: bystander, token: unknown, access: produce, resource: t/n/x, expect: allow }
  - { user: reset, token: { id: *other, issuedAt: 2029-05-31T23:59:59Z }, access: produce, resource: t/n/x, expect: deny, reason: revoked }
  - { user: reset, token: { id: *other, issuedAt: 2029-06-01T00:00:00Z }, access: produce, resource: t/n/x, expect: allow }
  - { name: a token that does not say when it was issued counts as older, user: reset, token: { id: *other }, access: produce, resource: t/n/x, expect: deny, reason: revoked }
  - { name: a user may be typed as a subject, user: user:gone, access: produce, resource: t/n/x, expect: deny, reason: revoked }
  - { user: 'user\:gone', access: produce, resource: t/n/x, expect: allow }
  - { user: reset, token: unknown, access: produce, resource: t/n/x, expect: deny, reason: revoked }
  - { name: a credential that is not a token is out of reach, user: reset, access: produce, resource: t/n/x, expect: allow, shadowed: false }
  - { user: a, access: produce, resource: moving/n/x, expect: deny, shadowed: true }
  - { name: a v1 name follows its tenant's mode, user: a, operation: topic.PRODUCE, resource: 'persistent://moving/c/n/x', expect: deny, reason: unsupported-name, shadowed: true }
  - { name: a revocation holds in mode shadow, user: gone, access: produce, resource: moving/n/x, expect: deny, reason: revoked, shadowed: false }
---
mode: shadow
tenantModes: { done: enforce }
tests:
  - { user: a, access: produce, resource: t/n/x, expect: deny, shadowed: true }
  - { user: a, operation: cluster.SUPERUSER, expect: deny, shadowed: true }
  - { user: a, access: produce, resource: done/n/x, expect: deny, shadowed: false }
  - { user: a, operation: topic.CONSUME, resource: 'persistent://done/c/n/x', expect: deny, reason: unsupported-name, shadowed: false }
---
mode: "off"
tenantModes: { done: enforce }
broker: { proxyRoles: [proxy] }
revocations: [{ kind: user, user: gone }]
tests:
  - { user: a, operation: cluster.SUPERUSER, expect: allow, reason: mode-off }
  - { user: gone, access: produce, resource: done/n/x, expect: allow, reason: mode-off }
  - { user: "", access: produce, resource: t/n/x, expect: deny, reason: blank-user }
  - { user: proxy, operation: tenant.ADMIN, resource: t, expect: deny }
