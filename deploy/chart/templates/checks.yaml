{{- /* Values that would lose data or show a secret stop the install. */ -}}
{{- if and (gt (int .Values.replicas) 1) (not .Values.database.url) }}
{{- fail "SQLite takes one server: set `replicas` to 1, or set `database.url`" }}
{{- end }}
{{- if regexMatch "://[^/@]*:[^/]*@|[?&]password=" .Values.database.url }}
{{- fail "`database.url` cannot hold the password: put it in the Secret, as `database-password`" }}
{{- end }}
{{- if and .Values.database.caSecretName (not .Values.database.url) }}
{{- fail "`database.caSecretName` needs `database.url`" }}
{{- end }}
{{- if and .Values.oidc.clientId (not .Values.oidc.settings) }}
{{- fail "`oidc.clientId` needs `oidc.settings`, which name the issuer" }}
{{- end }}
