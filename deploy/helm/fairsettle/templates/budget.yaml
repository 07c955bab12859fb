{{- if .Values.disruptionBudget.enabled }}
{{- range $role := include "fairsettle.roles" . | splitList " " }}
{{- $labels := include (printf "fairsettle.%sLabels" $role) $ }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ include "fairsettle.name" $ }}{{ if eq $role "api" }}-api{{ end }}
  labels: {{- $labels | nindent 4 }}
spec:
  maxUnavailable: {{ $.Values.disruptionBudget.maxUnavailable }}
  # In an outage or a hold no worker may be ready, and that must not keep a node from draining.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- $labels | nindent 6 }}
{{- end }}
{{- end }}
