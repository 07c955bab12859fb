{{- if .Values.games -}}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "fairsettle.name" . }}-games
  labels: {{- include "fairsettle.labels" . | nindent 4 }}
data: {{- toYaml .Values.games | nindent 2 }}
{{- end }}
