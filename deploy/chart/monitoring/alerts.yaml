# Prometheus alert rules for Beamgate. docs/guides/monitoring.md says how to install them.
# Servers on one database report the same gauges, so the rules take the highest.

groups:
  - name: beamgate-server
    rules:
      - alert: BeamgateServerDown
        expr: absent(beamgate_server_database_up == 1)
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: No Beamgate server can read its database, so brokers get no change and no revocation.
          runbook_url: docs/runbooks/server-down.md

      - alert: BeamgateDiskFull
        expr: |
          max(
            (beamgate_server_database_writable == 0 and beamgate_server_database_up == 1)
            or beamgate_server_audit_paused == 1
            or beamgate_server_revocation_reserve_bytes < 4194304
          )
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: The disk of Beamgate's database is full or nearly full, or the database is read-only.
          runbook_url: docs/runbooks/alerts.md#beamgatediskfull

      - alert: BeamgateAuditTrailShortened
        expr: sum(increase(beamgate_server_audit_removed_total[1h])) > 0
        labels:
          severity: warning
        annotations:
          summary: The audit trail has reached its size limit, and its oldest events were removed.
          runbook_url: docs/runbooks/alerts.md#beamgateaudittrailshortened

      - alert: BeamgateRecoveryPending
        expr: max by (service) (beamgate_server_recovering) == 1
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: Brokers of {{ $labels.service }} have later policies than the server, and get only revocations.
          runbook_url: docs/runbooks/restore.md

      - alert: BeamgateRetiredRootKey
        expr: count by (service) (beamgate_server_broker_retired_root == 1 or beamgate_server_retired_root_tokens > 0)
        for: 1h
        labels:
          severity: warning
        annotations:
          summary: A broker or an agent token of {{ $labels.service }} still trusts a retired root key.
          runbook_url: docs/runbooks/backup-leaked.md#3-replace-the-root-key

  - name: beamgate-brokers
    rules:
      - alert: BeamgateBrokerUnguarded
        expr: max by (service, cluster, broker) (beamgate_server_broker_trouble{status="unguarded"})
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: No working agent reports from the live broker {{ $labels.broker }}, so revoked users may get in there.
          runbook_url: docs/runbooks/alerts.md#beamgatebrokerunguarded

      # Only agents report unguarded brokers, so that alert ends when the last agent goes.
      - alert: BeamgateNoAgents
        expr: |
          max by (service) (beamgate_server_agents) == 0
          and max by (service) (beamgate_server_policies) > 0
        for: 10m
        labels:
          severity: critical
        annotations:
          summary: The service {{ $labels.service }} has policies, and no broker enforces them.
          runbook_url: docs/runbooks/alerts.md#beamgatenoagents

      - alert: BeamgateBrokerSilent
        expr: max by (service, cluster, broker) (beamgate_server_broker_trouble{status="silent"})
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: The broker {{ $labels.broker }} has stopped calling the server, and gets no revocation.
          runbook_url: docs/runbooks/alerts.md#beamgatebrokersilent

      - alert: BeamgateBrokerOutdated
        expr: max by (service, cluster, broker) (beamgate_server_broker_trouble{status="outdated"})
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: The agent on {{ $labels.broker }} is too old for the server, and gets no revocation.
          runbook_url: docs/runbooks/alerts.md#beamgatebrokeroutdated

      - alert: BeamgateBrokerBehind
        expr: max by (service) (beamgate_server_agents{status="behind"}) > 0
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: A broker of {{ $labels.service }} has not applied the latest revision.
          runbook_url: docs/runbooks/alerts.md#beamgatebrokerbehind

      # This rule and the next read the brokers' own metrics.
      - alert: BeamgateBrokerCannotSync
        expr: beamgate_sync_age_seconds > 60
        for: 2m
        labels:
          severity: warning
        annotations:
          summary: The broker {{ $labels.instance }} gets no answer from the Beamgate server.
          runbook_url: docs/runbooks/alerts.md#beamgatebrokersilent

      # `increase` misses a counter that is above 0 when it is first seen. The second line does not.
      - alert: BeamgateSnapshotRefused
        expr: |
          increase(beamgate_snapshots_refused_total[15m]) > 0
          or (beamgate_snapshots_refused_total > 0 unless beamgate_snapshots_refused_total offset 15m)
        labels:
          severity: critical
        annotations:
          summary: The broker {{ $labels.instance }} refused a forged, damaged, foreign or older snapshot.
          runbook_url: docs/runbooks/alerts.md#beamgatesnapshotrefused

  - name: beamgate-access
    rules:
      - alert: BeamgateModeOff
        expr: max by (service) (beamgate_server_mode{mode="off"}) == 1
        labels:
          severity: critical
        annotations:
          summary: The service {{ $labels.service }} is in mode off, so every client may do everything.
          runbook_url: docs/runbooks/alerts.md#beamgatemodeoff

      - alert: BeamgateNotEnforcing
        expr: |
          count by (service) (
            beamgate_server_mode{mode=~"shadow|overlay"} == 1
            or beamgate_server_shadowed_tenants > 0
            or beamgate_server_overlaid_tenants > 0
          )
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: The service {{ $labels.service }}, or a tenant in it, is in mode shadow or overlay.
          runbook_url: docs/runbooks/alerts.md#beamgatenotenforcing

      - alert: BeamgateEventsLost
        expr: |
          sum by (service) (
            increase(beamgate_server_decisions_total{outcome="lost"}[15m]) > 0
            or (
              beamgate_server_decisions_total{outcome="lost"} > 0
              unless beamgate_server_decisions_total{outcome="lost"} offset 15m
            )
          )
        labels:
          severity: warning
        annotations:
          summary: Access events of {{ $labels.service }} were lost, so the audit trail has a gap.
          runbook_url: docs/runbooks/alerts.md#beamgateeventslost

      # More than one a second, and five times as many as in the hours before.
      - alert: BeamgateRefusalSpike
        expr: |
          sum by (service) (rate(beamgate_server_decisions_total{outcome="refused"}[5m])) > 1
          unless
          sum by (service) (rate(beamgate_server_decisions_total{outcome="refused"}[5m]))
          <= 5 * sum by (service) (rate(beamgate_server_decisions_total{outcome="refused"}[6h] offset 30m))
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: Brokers of {{ $labels.service }} refuse far more requests than usual.
          runbook_url: docs/runbooks/client-refused.md#many-clients-are-refused

      - alert: BeamgateTenantRefusals
        expr: max by (service, tenant) (beamgate_tenant_refusals{tenant!=""}) > 100
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: Clients of the tenant {{ $labels.tenant }} are being refused.
          runbook_url: docs/runbooks/client-refused.md#many-clients-are-refused
