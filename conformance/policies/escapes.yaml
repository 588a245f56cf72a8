# A token group with a comma in its name, which unescaped would look like two.
roles:
  regional: ['token-group:ops\,apac']
policies:
  - { name: all, allow: [produce], subjects: [everyone], resources: [t] }
  - { name: direct, deny: [produce], subjects: ['token-group:sales\,emea'], resources: [t] }
  - { name: by-role, deny: [produce], subjects: [role:regional], resources: [t] }
  - { name: directory, deny: [produce], subjects: ['token-group:CN=Doe\, Jane,OU=x'], resources: [t] }
tests:
  - { user: a, operation: topic.PRODUCE, resource: t/n/x, tokenGroups: ['sales,emea'], expect: deny, policy: direct }
  - { user: a, operation: topic.PRODUCE, resource: t/n/x, tokenGroups: ['ops,apac'], expect: deny, policy: by-role }
  - { user: a, operation: topic.PRODUCE, resource: t/n/x, tokenGroups: ['CN=Doe\, Jane,OU=x'], expect: deny, policy: directory }
  - { user: a, operation: topic.PRODUCE, resource: t/n/x, tokenGroups: [sales, emea], expect: allow }
