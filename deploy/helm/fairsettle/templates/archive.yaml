{{- if .Values.archive.schedule }}
{{- /* It derives each bet that it takes, so it needs the vault key and the games, but no API token. */ -}}
{{- $secrets := dict }}
{{- range $name, $from := .Values.secrets }}
{{- if not (hasSuffix "_TOKENS" $name) }}{{ $_ := set $secrets $name $from }}{{ end }}
{{- end }}
{{- $given := dict "Values" .Values "settings" .Values.settings "secrets" $secrets -}}
apiVersion: batch/v1
kind: CronJob
metadata:
  # A CronJob's name may have 52 characters.
  name: {{ include "fairsettle.name" . | trunc 44 | trimSuffix "-" }}-archive
  labels: {{- include "fairsettle.labels" . | nindent 4 }}
spec:
  schedule: {{ quote .Values.archive.schedule }}
  timeZone: Etc/UTC
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      # A retry would take over from the replay or the erasure that has just stopped this run.
      backoffLimit: 0
      activeDeadlineSeconds: {{ int .Values.archive.deadlineSeconds }}
      template:
        metadata:
          labels:
            {{- include "fairsettle.labels" . | nindent 12 }}
            app.kubernetes.io/component: archive
            {{- with .Values.podLabels }}{{ toYaml . | nindent 12 }}{{ end }}
          annotations: {{ toJson .Values.podAnnotations }}
        spec:
          {{- include "fairsettle.pod" . | nindent 10 }}
          restartPolicy: Never
          containers:
            - name: archive
              {{- include "fairsettle.container" . | nindent 14 }}
              args:
                - archive
                - --before={{ .Values.archive.olderThan }}
                - {{ printf "--to=%s" (include "fairsettle.archive" .) | quote }}
                - --apply
                - --by=cronjob
                - --reason=scheduled
              env:
                {{- include "fairsettle.env" $given | trim | nindent 16 }}
                {{- include "fairsettle.gamesEnv" . | nindent 16 }}
                {{- include "fairsettle.archiveEnv" . | nindent 16 }}
              {{- include "fairsettle.archiveCredentials" . | nindent 14 }}
              resources: {{ toJson .Values.archive.resources }}
              volumeMounts:
                {{- include "fairsettle.mounts" . | nindent 16 }}
                {{- include "fairsettle.archiveMount" . | nindent 16 }}
                {{- include "fairsettle.gamesMount" . | nindent 16 }}
          volumes:
            {{- include "fairsettle.volumes" $given | nindent 12 }}
            {{- include "fairsettle.archiveVolume" . | nindent 12 }}
            {{- include "fairsettle.gamesVolume" . | nindent 12 }}
{{- end }}
