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

{{- $installation := include "fairsettle.installation" . }}

{{- if .Values.monitoring.enabled }}
{{- $rules := .Files.Glob "rules/*.yml" }}
{{- include "fairsettle.linked" $rules }}
{{- range $role := include "fairsettle.roles" . | splitList " " }}
{{- $suffix := eq $role "api" | ternary "-api" "" }}
{{- $name := print (include "fairsettle.name" $) $suffix }}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata: {{- include "fairsettle.monitoringMetadata" $ | fromYaml | merge (dict "name" $name) | toYaml | nindent 2 }}
spec:
  selector:
    matchLabels: {{- include (printf "fairsettle.%sLabels" $role) $ | nindent 6 }}
  podMetricsEndpoints:
    - port: metrics
      path: /metrics
      interval: 15s
      {{- if $installation }}
      honorLabels: true # the worker and its target both name the installation
      {{- end }}
      relabelings:
        # The rules and dashboards expect this name of a worker, and of nothing else.
        - {action: replace, targetLabel: job, replacement: fairsettle{{ $suffix }}}
        {{- with $installation }}
        - {action: replace, targetLabel: installation, replacement: {{ quote . }}}
        {{- end }}
{{- end }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata: {{- include "fairsettle.monitoringMetadata" . | nindent 2 }}
spec:
  groups:
    {{- range $path, $_ := $rules }}
    {{- $groups := ($.Files.Get $path | fromYaml).groups }}
    {{- /* Each release's rules read its own installation alone, so no alert fires twice. */}}
    {{- $scoped := printf "${0}{installation=%q}" $installation }}
    {{- range $groups }}
    {{- range $rule := .rules }}
    {{- $_ := set $rule "expr" (regexReplaceAll `fairsettle_[\w:]+|\bup\b` $rule.expr $scoped | replace "}{" ", ") }}
    {{- if and $installation $rule.alert }}{{ $_ := set $rule.labels "installation" $installation }}{{ end }}
    {{- end }}
    {{- end }}
    {{- $groups | toYaml | nindent 4 }}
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
  {{- if $installation }}
  {{- /* Grafana needs each copy to have its own title, and its own uid of up to 40 characters. */}}
  {{- $board := $.Files.Get $path | fromJson }}
  {{- $_ := set $board "uid" (printf "%s-%s" $board.uid (sha256sum $installation | trunc 12)) }}
  {{- $_ := set $board "title" (printf "%s (%s)" $board.title $installation) }}
  {{- range $menu := $board.templating.list }}
  {{- if eq $menu.name "installation" }}
  {{- $_ := set $menu "query" (replace ", choice)" (printf "{installation=%q}, choice)" $installation) $menu.query) }}
  {{- end }}
  {{- end }}
  fairsettle-{{ $installation }}-{{ base $path }}: {{ toJson $board | toJson }}
  {{- else }}
  fairsettle-{{ base $path }}: {{ $.Files.Get $path | toJson }}
  {{- end }}
  {{- end }}
{{- end }}
