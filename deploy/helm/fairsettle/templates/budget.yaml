{{- if .Values.disruptionBudget.enabled -}}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ include "fairsettle.name" . }}
  labels: {{- include "fairsettle.workerLabels" . | nindent 4 }}
spec:
  maxUnavailable: {{ .Values.disruptionBudget.maxUnavailable }}
  # In an outage or a hold no worker may be ready, and that must not keep a node from draining.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- include "fairsettle.workerLabels" . | nindent 6 }}
{{- end }}
