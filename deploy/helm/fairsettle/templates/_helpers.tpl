{{/* Short enough that a suffix still fits in a label's 63 characters. */}}
{{- define "fairsettle.name" -}}
{{- $name := .Release.Name -}}
{{- if not (contains "fairsettle" $name) }}{{ $name = printf "%s-fairsettle" $name }}{{ end -}}
{{- $name | trunc 53 | trimSuffix "-" -}}
{{- end }}

{{/* Empty for the installation that has no name. */}}
{{- define "fairsettle.installation" -}}
{{- .Values.settings.INSTALLATION | default "" -}}
{{- end }}

{{- define "fairsettle.labels" -}}
app.kubernetes.io/name: fairsettle
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "fairsettle.workerLabels" -}}
{{ include "fairsettle.labels" . }}
app.kubernetes.io/component: worker
{{- end }}

{{- define "fairsettle.apiLabels" -}}
{{ include "fairsettle.labels" . }}
app.kubernetes.io/component: api
{{- end }}

{{/* Each has a Deployment. The Service leads to the last. */}}
{{- define "fairsettle.roles" -}}
worker{{ if .Values.api.replicas }} api{{ end }}
{{- end }}

{{/* What all the pods have in common. */}}
{{- define "fairsettle.pod" -}}
automountServiceAccountToken: false
# Kubernetes would turn every Service called fairsettle-* into FAIRSETTLE_* variables.
enableServiceLinks: false
securityContext: {{ toJson .Values.podSecurityContext }}
{{- range $field := list "serviceAccountName" "priorityClassName" "nodeSelector" "tolerations" "affinity" }}
{{- with get $.Values $field }}
{{ $field }}: {{ toJson . }}
{{- end }}
{{- end }}
{{- with .Values.image.pullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ quote . }}
  {{- end }}
{{- end }}
{{- end }}

{{- define "fairsettle.container" -}}
image: {{ printf "%s:%s" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion) | quote }}
imagePullPolicy: {{ .Values.image.pullPolicy }}
terminationMessagePolicy: FallbackToLogsOnError
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
{{- end }}

{{/* The same as SECRET_NAMES in worker/settings/environment.py. A test compares them. */}}
{{- define "fairsettle.secretNames" -}}
DATABASE_URL VAULT_KEY WALLET_TOKENS OPERATOR_TOKENS DRAW_TOKENS
KAFKA_PASSWORD KAFKA_KEY KAFKA_OAUTH_CLIENT_SECRET KAFKA_OAUTH_TOKEN
SCHEMA_REGISTRY_URL SCHEMA_REGISTRY_KEY
{{- end }}

{{/* This and the next take `Values`, and the pod's own `settings` and `secrets`. */}}
{{- define "fairsettle.env" -}}
{{- range $name, $value := .settings }}
{{- if has $name (regexSplit `\s+` (include "fairsettle.secretNames" $) -1) }}
{{- fail (printf "settings.%s is a secret; put it in a Secret, and name that in secrets.%s" $name $name) }}
{{- else if hasKey $.secrets $name }}
{{- fail (printf "%s is in both settings and secrets; keep one" $name) }}
{{- end }}
{{- /* Helm reads a number in a file as a float, which prints as 1e+06 and is exact below 2^53. */}}
{{- if kindIs "float64" $value }}
{{- if or (ge $value 9007199254740992.0) (le $value -9007199254740992.0) }}
{{- fail (printf "settings.%s is too large a number for Helm; put it in quotes" $name) }}
{{- end }}
{{- $value = int64 $value }}
{{- end }}
- {name: FAIRSETTLE_{{ $name }}, value: {{ quote $value }}}
{{- end }}
{{- range $name, $_ := .secrets }}
- {name: FAIRSETTLE_{{ $name }}_FILE, value: /secrets/{{ $name }}}
{{- end }}
{{- if .Values.databaseCa }}
- {name: PGSSLROOTCERT, value: /secrets/database-ca}
{{- end }}
{{- end }}

{{- define "fairsettle.volumes" -}}
{{- $files := deepCopy .secrets }}
{{- with .Values.databaseCa }}{{ $_ := set $files "database-ca" . }}{{ end -}}
- name: tmp
  emptyDir: {sizeLimit: {{ quote .Values.tmpSize }}}
- name: secrets
  projected:
    defaultMode: 288 # 0440
    sources:
      {{- range $path, $from := $files }}
      - secret:
          name: {{ quote $from.name }}
          items: [{key: {{ quote $from.key }}, path: {{ quote $path }}}]
      {{- end }}
{{- end }}

{{- define "fairsettle.mounts" -}}
- {name: tmp, mountPath: /tmp}
- {name: secrets, mountPath: /secrets, readOnly: true}
{{- end }}

{{/* Where the pods find the archive. Empty if none is given. */}}
{{- define "fairsettle.archive" -}}
{{- $archive := .Values.archive }}
{{- $place := $archive.volumeClaim | empty | ternary $archive.url "/archive" }}
{{- if and $archive.url $archive.volumeClaim }}
{{- fail "an archive has one place; keep either archive.url or archive.volumeClaim" }}
{{- else if and $archive.schedule (not $place) }}
{{- fail "archive.schedule needs a place; set archive.url or archive.volumeClaim" }}
{{- else if and $place (or (hasKey .Values.settings "ARCHIVE") (hasKey .Values.secrets "ARCHIVE")) }}
{{- fail "the chart sets ARCHIVE from archive.url or archive.volumeClaim; remove your own" }}
{{- end }}
{{- $place }}
{{- end }}

{{- define "fairsettle.archiveEnv" -}}
{{- with include "fairsettle.archive" . }}- {name: FAIRSETTLE_ARCHIVE, value: {{ quote . }}}{{ end -}}
{{- end }}

{{- define "fairsettle.archiveCredentials" -}}
{{- with .Values.archive.credentialsSecret }}envFrom: [{secretRef: {name: {{ quote . }}}}]{{ end -}}
{{- end }}

{{/* Writable in the workers too, where operators run `erase` and `replay`. */}}
{{- define "fairsettle.archiveMount" -}}
{{- if .Values.archive.volumeClaim }}- {name: archive, mountPath: /archive}{{ end -}}
{{- end }}

{{- define "fairsettle.archiveVolume" -}}
{{- with .Values.archive.volumeClaim }}- {name: archive, persistentVolumeClaim: {claimName: {{ quote . }}}}{{ end -}}
{{- end }}

{{/* The public log's variables. Empty if there is no log. */}}
{{- define "fairsettle.logEnv" -}}
{{- $log := .Values.transparency }}
{{- $archive := .Values.archive }}
{{- $place := $log.volumeClaim | empty | ternary $log.url "/public-log" }}
{{- if and $log.url $log.volumeClaim }}
{{- fail "a public log has one place; keep either transparency.url or transparency.volumeClaim" }}
{{- else if and $log.origin (not $place) }}
{{- fail "transparency.origin needs a place; set transparency.url or transparency.volumeClaim" }}
{{- else if and (or $place $log.witnesses $log.credentialsSecret) (not $log.origin) }}
{{- fail "a public log needs a name; set transparency.origin" }}
{{- end }}
{{- /* Either may not be inside the other. */}}
{{- $ours := printf "%s/" ($log.url | splitList "?" | first | trimSuffix "/") }}
{{- $theirs := printf "%s/" ($archive.url | splitList "?" | first | trimSuffix "/") }}
{{- if or (and $log.volumeClaim (eq $log.volumeClaim $archive.volumeClaim)) (and $log.url (or (hasPrefix $ours $theirs) (hasPrefix $theirs $ours))) }}
{{- fail "the log is public and the archive is not; give each its own claim or prefix" }}
{{- end }}
{{- $witnesses := list }}
{{- range $log.witnesses }}{{ $witnesses = append $witnesses (printf "%s %s" .key .url) }}{{ end }}
{{- range $name, $value := dict "TRANSPARENCY_URL" $place "TRANSPARENCY_ORIGIN" $log.origin "WITNESSES" (join "," $witnesses) }}
{{- if $value }}
{{- if or (hasKey $.Values.settings $name) (hasKey $.Values.secrets $name) }}
{{- fail (printf "the chart sets %s from the values under transparency; remove your own" $name) }}
{{- end }}
- {name: FAIRSETTLE_{{ $name }}, value: {{ quote $value }}}
{{- end }}
{{- end }}
{{- end }}

{{/* For the pods that use both the archive and the log. */}}
{{- define "fairsettle.bucketCredentials" -}}
{{- $names := list .Values.archive.credentialsSecret .Values.transparency.credentialsSecret | compact | uniq }}
{{- if gt (len $names) 1 }}
{{- fail "a pod has one AWS identity; give archive and transparency the same credentialsSecret" }}
{{- end }}
{{- range $names }}envFrom: [{secretRef: {name: {{ quote . }}}}]{{ end -}}
{{- end }}

{{- define "fairsettle.logMount" -}}
{{- if .Values.transparency.volumeClaim }}- {name: public-log, mountPath: /public-log}{{ end -}}
{{- end }}

{{- define "fairsettle.logVolume" -}}
{{- with .Values.transparency.volumeClaim }}- {name: public-log, persistentVolumeClaim: {claimName: {{ quote . }}}}{{ end -}}
{{- end }}

{{- define "fairsettle.gamesEnv" -}}
{{- if .Values.games }}- {name: FAIRSETTLE_GAMES_DIR, value: /games}{{ end -}}
{{- end }}

{{- define "fairsettle.gamesMount" -}}
{{- if .Values.games }}- {name: games, mountPath: /games, readOnly: true}{{ end -}}
{{- end }}

{{- define "fairsettle.gamesVolume" -}}
{{- if .Values.games }}- {name: games, configMap: {name: {{ include "fairsettle.name" . }}-games}}{{ end -}}
{{- end }}
