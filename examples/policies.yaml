# yaml-language-server: $schema=../schema/policy.schema.json
#
# The policies of `beamgate demo`. Try them with no server:
#   beamgate check -f examples/policies.yaml --user alice --access produce --resource sales/orders/audit

# An apply removes what this source declared before. Give each team's files a source of their own.
source: example

groups:
  analysts: [alice]

policies:
  - name: analysts-write-orders
    allow: [produce]
    subjects: [group:analysts]
    resources: [sales/orders]

  - name: audit-topic-is-closed
    description: A deny policy wins over any allow policy.
    deny: [produce]
    subjects: [everyone]
    resources: [sales/orders/audit]

  - name: billing-reads-orders
    allow: [consume]
    subjects: [user:billing]
    resources: [sales/orders/*]
    subscriptions: [billing-*]

  - name: ingest-writes-orders
    description: The identity provider says who is in this group.
    allow: [produce]
    subjects: [token-group:ingest]
    resources: [sales/orders/placed]

  - name: scanner-writes-from-the-warehouse
    allow: [produce]
    subjects: [user:scanner]
    resources: [sales/orders/placed]
    addresses: [127.0.0.8/29]

  - name: tara-runs-sales
    allow: [admin_tenant]
    subjects: [user:tara]
    resources: [sales]

  - name: olga-runs-this-cluster
    allow: [admin]
    subjects: [user:olga]
    clusters: [standalone]

  - name: erik-runs-another-cluster
    allow: [admin]
    subjects: [user:erik]
    clusters: [us-east]
