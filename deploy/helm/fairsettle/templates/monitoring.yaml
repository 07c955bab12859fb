{{- /* rules/ and dashboards/ are links to the files that Compose and the tests use. */ -}}
{{- define "fairsettle.linked" -}}
{{- if not . }}{{ fail "the chart's rules/ and dashboards/ must be symbolic links; clone with core.symlinks=true" }}{{ end -}}
{{- end }}

{{- define "fairsettle.monitoringMetadata" -}}
name: {{ include "fairsettle.name" . }}
labels:
  {{- include "fairsettle.labels" . | nindent 2 }}
  {{- with .Values.monitoring.labels }}{{ toYaml . | nindent 2 }}{{ end }}
{{- end }}

{{- if .Values.monitoring.enabled }}
{{- $rules := .Files.Glob "rules/*.yml" }}
{{- include "fairsettle.linked" $rules }}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata: {{- include "fairsettle.monitoringMetadata" . | nindent 2 }}
spec:
  selector:
    matchLabels: {{- include "fairsettle.workerLabels" . | nindent 6 }}
  podMetricsEndpoints:
    - port: http
      path: /metrics
      interval: 15s
      relabelings:
        # The rules and dashboards expect this name.
        - {action: replace, targetLabel: job, replacement: fairsettle}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata: {{- include "fairsettle.monitoringMetadata" . | nindent 2 }}
spec:
  groups:
    {{- range $path, $_ := $rules }}
    {{- ($.Files.Get $path | fromYaml).groups | toYaml | nindent 4 }}
    {{- end }}
{{- end }}

{{- if .Values.monitoring.dashboards }}
{{- $dashboards := .Files.Glob "dashboards/*.json" }}
{{- include "fairsettle.linked" $dashboards }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "fairsettle.name" . }}-dashboards
  labels:
    {{- include "fairsettle.labels" . | nindent 4 }}
    grafana_dashboard: "1"
data:
  {{- /* The sidecar puts every application's files into one folder. */}}
  {{- range $path, $_ := $dashboards }}
  fairsettle-{{ base $path }}: {{ $.Files.Get $path | toJson }}
  {{- end }}
{{- end }}
