{{- /* The job gets no vault key and no API token. An upgrade may read the archive. */ -}}
{{- $secrets := deepCopy .Values.migration.secrets }}
{{- range $name, $from := .Values.secrets }}
{{- if and (regexMatch "^(DATABASE_|KAFKA|TOPIC_|ARCHIVE$)" $name) (not (hasKey $secrets $name)) }}
{{- $_ := set $secrets $name $from }}
{{- end }}
{{- end }}
{{- if or (hasKey .Values.secrets "INSTALLATION") (hasKey $secrets "INSTALLATION") (hasKey .Values.migration.settings "INSTALLATION") }}
{{- fail "the rules and the job need the installation's name too; set it only in settings.INSTALLATION" }}
{{- end }}
{{- $settings := mergeOverwrite (deepCopy .Values.settings) .Values.migration.settings }}
{{- $given := dict "Values" .Values "settings" $settings "secrets" $secrets -}}
# A hook runs before the release's other objects exist, so it may refer to none of them.
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ include "fairsettle.name" . }}-migrate
  labels: {{- include "fairsettle.labels" . | nindent 4 }}
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  backoffLimit: 3
  activeDeadlineSeconds: {{ int .Values.migration.deadlineSeconds }}
  template:
    metadata:
      labels:
        {{- include "fairsettle.labels" . | nindent 8 }}
        app.kubernetes.io/component: migration
        {{- with .Values.podLabels }}{{ toYaml . | nindent 8 }}{{ end }}
      annotations: {{ toJson .Values.podAnnotations }}
    spec:
      {{- include "fairsettle.pod" . | nindent 6 }}
      restartPolicy: Never
      containers:
        - name: migrate
          {{- include "fairsettle.container" . | nindent 10 }}
          args: [migrate{{ with .Values.migration.grantTo }}, --grant-to, {{ quote . }}{{ end }}]
          env:
            {{- include "fairsettle.env" $given | trim | nindent 12 }}
            {{- include "fairsettle.archiveEnv" . | nindent 12 }}
          {{- include "fairsettle.archiveCredentials" . | nindent 10 }}
          resources: {{ toJson .Values.migration.resources }}
          volumeMounts:
            {{- include "fairsettle.mounts" . | nindent 12 }}
            {{- include "fairsettle.archiveMount" . | nindent 12 }}
      volumes:
        {{- include "fairsettle.volumes" $given | nindent 8 }}
        {{- include "fairsettle.archiveVolume" . | nindent 8 }}
