# Changing where messages are copied takes the right to read all of them.
policies:
  - { name: topics, allow: [admin_topic], subjects: [user:ann], resources: [t/n] }
  - { name: namespaces, allow: [admin_namespace], subjects: [user:bob], resources: [t] }
  - { name: secret, deny: [consume], subjects: [everyone], resources: [t/n/secret] }
  - { name: reserved, deny: [consume], subjects: [everyone], resources: [t/n/shared], subscriptions: [billing] }
tests:
  - { user: ann, operation: topicPolicy.OFFLOAD.WRITE, resource: t/n/x, expect: allow }
  - { user: ann, operation: topicPolicy.OFFLOAD.WRITE, resource: t/n/secret, expect: deny, policy: secret }
  - { user: ann, operation: topicPolicy.REPLICATION.WRITE, resource: t/n/secret, expect: deny, policy: secret }
  - { name: a limit on subscriptions counts, user: ann, operation: topicPolicy.OFFLOAD.WRITE, resource: t/n/shared, expect: deny, policy: reserved }
  - { name: other settings are not affected, user: ann, operation: topicPolicy.RETENTION.WRITE, resource: t/n/secret, expect: allow }
  - { user: bob, operation: namespacePolicy.OFFLOAD.WRITE, resource: t/n, expect: deny }
  - { user: bob, operation: namespacePolicy.REPLICATION.WRITE, resource: t/n, expect: deny }
  - { user: bob, operation: namespacePolicy.RETENTION.WRITE, resource: t/n, expect: allow }
  - { user: bob, operation: namespacePolicy.OFFLOAD.WRITE, resource: t/other, expect: allow }
