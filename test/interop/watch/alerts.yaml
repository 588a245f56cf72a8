# `series` have a value for each minute, in promtool's notation. `firing` lists all alerts at a time.

- name: a healthy installation has no alert
  series:
    beamgate_server_database_writable: 1x60
    beamgate_server_audit_paused: 0x60
    beamgate_server_revocation_reserve_bytes: 4194304x60
    beamgate_server_audit_removed_total: 0x60
    beamgate_server_recovering{service="p"}: 0x60
    beamgate_server_retired_root_tokens{service="p"}: 0x60
    beamgate_server_policies{service="p"}: 9x60
    beamgate_server_agents{service="p",status="current"}: 3x60
    beamgate_server_agents{service="p",status="behind"}: 0x10 1 0x50
    beamgate_server_policies{service="unused"}: 0x60
    beamgate_server_agents{service="unused",status="current"}: 0x60
    beamgate_server_mode{service="p",mode="enforce"}: 1x60
    beamgate_server_mode{service="p",mode="off"}: 0x60
    beamgate_server_mode{service="p",mode="shadow"}: 0x60
    beamgate_server_shadowed_tenants{service="p"}: 0x60
    beamgate_server_decisions_total{service="p",outcome="lost"}: 0x60
    beamgate_server_decisions_total{service="p",outcome="refused"}: 0+30x60
    beamgate_sync_age_seconds: 20x60
    beamgate_snapshots_refused_total: 0x60
    beamgate_tenant_refusals{service="p",tenant="sales"}: 100x60
  firing: { 12m: [], 60m: [] }

- name: the server is down only when no server can read the database
  series:
    beamgate_server_database_up: 1x4 stale
    beamgate_server_database_up{instance="2"}: 1x9 0x10
    beamgate_server_database_writable{instance="2"}: 1x9 0x10
  firing: { 9m: [], 11m: [], 13m: [BeamgateServerDown] }

- name: a full disk shows in three ways
  series:
    beamgate_server_database_writable: 0x4 1x30
    beamgate_server_audit_paused: 0x9 1x4 0x20
    beamgate_server_revocation_reserve_bytes: 4194304x19 4000000x9
  firing: { 3m: [BeamgateDiskFull], 8m: [], 13m: [BeamgateDiskFull], 18m: [], 23m: [BeamgateDiskFull] }

- name: the size limit removes events
  series:
    beamgate_server_audit_removed_total: 0x5 9000x90
  firing: { 5m: [], 7m: [BeamgateAuditTrailShortened], 80m: [] }

- name: a restore and a rotation wait for an administrator
  series:
    beamgate_server_recovering{service="p"}: 1x9 0x70
    beamgate_server_broker_retired_root{service="p",broker="b"}: 1x80
  firing: { 6m: [BeamgateRecoveryPending service="p"], 61m: [BeamgateRetiredRootKey service="p"] }

- name: each broker in trouble has one alert, however many servers report it
  series:
    beamgate_server_broker_trouble{instance="1",service="p",broker="a",status="unguarded"}: 1x9
    beamgate_server_broker_trouble{instance="2",service="p",broker="a",status="unguarded"}: 1x9
    beamgate_server_broker_trouble{service="p",broker="b",status="silent"}: 1x9
    beamgate_server_broker_trouble{service="p",broker="c",status="outdated"}: 1x9
    beamgate_server_broker_trouble{service="p",broker="restarted",status="silent"}: 1 stale
    beamgate_server_agents{service="p",status="behind"}: 1x9
    beamgate_sync_age_seconds{instance="b"}: 70+60x9
  firing:
    1m: []
    6m:
      - BeamgateBrokerUnguarded service="p", broker="a"
      - BeamgateBrokerSilent service="p", broker="b"
      - BeamgateBrokerOutdated service="p", broker="c"
      - BeamgateBrokerBehind service="p"
      - BeamgateBrokerCannotSync instance="b"

- name: the last agent goes
  series:
    beamgate_server_policies{service="p"}: 9x30
    beamgate_server_agents{service="p",status="current"}: 1x4 0x25
  firing: { 10m: [], 16m: [BeamgateNoAgents service="p"] }

- name: a snapshot is refused, also before the first scrape
  series:
    beamgate_snapshots_refused_total{instance="old"}: 0x19 1x60
    beamgate_snapshots_refused_total{instance="new"}: _x50 1x30
  firing:
    21m: [BeamgateSnapshotRefused instance="old"]
    51m: [BeamgateSnapshotRefused instance="new"]
    70m: []

- name: events are lost, also before the first scrape
  series:
    beamgate_server_decisions_total{instance="old",service="p",outcome="lost"}: 0x19 5x60
    beamgate_server_decisions_total{instance="new",service="p",outcome="lost"}: _x50 1x30
  firing:
    21m: [BeamgateEventsLost service="p"]
    40m: []
    51m: [BeamgateEventsLost service="p"]
    70m: []

- name: modes other than enforce
  series:
    beamgate_server_mode{service="a",mode="off"}: 1x9
    beamgate_server_mode{service="b",mode="shadow"}: 1x9
    beamgate_server_mode{service="c",mode="overlay"}: 1x9
    beamgate_server_shadowed_tenants{service="d"}: 2x9
    beamgate_server_shadowed_tenants{service="e"}: 0x9
    beamgate_server_overlaid_tenants{service="e"}: 1x9
  firing:
    1m: [BeamgateModeOff service="a"]
    6m:
      - BeamgateModeOff service="a"
      - BeamgateNotEnforcing service="b"
      - BeamgateNotEnforcing service="c"
      - BeamgateNotEnforcing service="d"
      - BeamgateNotEnforcing service="e"

- name: a spike is measured against what is usual
  series:
    beamgate_server_decisions_total{service="noisy",outcome="refused"}: 0+600x420
    beamgate_server_decisions_total{service="quiet",outcome="refused"}: 0+6x400 3000+600x20
    beamgate_server_decisions_total{service="new",outcome="refused"}: _x400 0+600x20
  firing:
    400m: []
    412m: [BeamgateRefusalSpike service="quiet", BeamgateRefusalSpike service="new"]

- name: a tenant's team is told, and nobody for tenants that may not exist
  series:
    beamgate_tenant_refusals{service="p",tenant="sales"}: 500x9
    beamgate_tenant_refusals{service="p",tenant=""}: 500x9
  firing:
    6m:
      - BeamgateTenantRefusals service="p", tenant="sales"
