{{- $scaling := .Values.autoscaling }}
{{- if $scaling.enabled }}
{{- if not .Values.monitoring.enabled }}
{{- fail "autoscaling reads the lag from Prometheus; set monitoring.enabled too" }}
{{- end }}
{{- if gt (int $scaling.minReplicas) (int $scaling.maxReplicas) }}
{{- fail "autoscaling.minReplicas is above maxReplicas" }}
{{- end }}
{{- $ours := printf "job=\"fairsettle\", namespace=%q, installation=%q" .Release.Namespace (include "fairsettle.installation" .) -}}
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: {{ include "fairsettle.name" . }}
  labels: {{- include "fairsettle.labels" . | nindent 4 }}
spec:
  scaleTargetRef:
    name: {{ include "fairsettle.name" . }}
  minReplicaCount: {{ $scaling.minReplicas }}
  maxReplicaCount: {{ $scaling.maxReplicas }}
  advanced:
    horizontalPodAutoscalerConfig:
      behavior:
        # Every change of size is a rebalance.
        scaleDown: {stabilizationWindowSeconds: 600}
  triggers:
    - type: prometheus
      metadata:
        serverAddress: {{ required "autoscaling.prometheusUrl is not set" $scaling.prometheusUrl | quote }}
        threshold: {{ int $scaling.lagPerWorker | quote }}
        # Two workers may report a partition during a rebalance, and more workers end no hold.
        query: >-
          sum(max by (partition) (fairsettle_lag_offsets{ {{- $ours -}} })
          unless on (partition) fairsettle_held{ {{- $ours -}} }
          unless on () fairsettle_held{ {{- $ours }}, partition="all"})
{{- end }}
