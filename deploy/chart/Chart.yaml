apiVersion: v2
name: beamgate
description: The server of Beamgate, access control for Apache Pulsar
type: application
version: 0.2.0
appVersion: 0.2.0
