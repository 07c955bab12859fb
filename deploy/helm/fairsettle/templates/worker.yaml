{{- $given := dict "Values" .Values "settings" .Values.settings "secrets" .Values.secrets -}}
{{- range $role := include "fairsettle.roles" . | splitList " " }}
{{- $serves := eq $role "api" }}
{{- $labels := include (printf "fairsettle.%sLabels" $role) $ }}
{{- with $ }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "fairsettle.name" . }}{{ if $serves }}-api{{ end }}
  labels: {{- $labels | nindent 4 }}
spec:
  {{- if $serves }}
  replicas: {{ .Values.api.replicas }}
  {{- else if not .Values.autoscaling.enabled }}
  replicas: {{ .Values.replicas }}
  {{- end }}
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels: {{- $labels | nindent 6 }}
  template:
    metadata:
      labels:
        {{- $labels | nindent 8 }}
        {{- with .Values.podLabels }}{{ toYaml . | nindent 8 }}{{ end }}
      annotations:
        # A worker reads its games only as it starts.
        checksum/games: {{ toJson .Values.games | sha256sum | quote }}
        {{- with .Values.podAnnotations }}{{ toYaml . | nindent 8 }}{{ end }}
    spec:
      {{- include "fairsettle.pod" . | nindent 6 }}
      terminationGracePeriodSeconds: {{ .Values.stopSeconds }}
      topologySpreadConstraints:
        {{- range list "kubernetes.io/hostname" "topology.kubernetes.io/zone" }}
        - topologyKey: {{ . }}
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- $labels | nindent 14 }}
        {{- end }}
      containers:
        - name: {{ $role }}
          {{- include "fairsettle.container" . | nindent 10 }}
          args: [{{ ternary "serve" "run" $serves }}]
          env:
            {{- include "fairsettle.env" $given | trim | nindent 12 }}
            - {name: FAIRSETTLE_METRICS_HTTP, value: "0.0.0.0:9464"}
            {{- include "fairsettle.gamesEnv" . | nindent 12 }}
            {{- include "fairsettle.archiveEnv" . | nindent 12 }}
            {{- include "fairsettle.logEnv" . | trim | nindent 12 }}
          {{- include "fairsettle.bucketCredentials" . | nindent 10 }}
          ports:
            - {name: http, containerPort: 8080}
            # It needs no token, so the Service leaves it out.
            - {name: metrics, containerPort: 9464}
          startupProbe:
            httpGet: {path: /healthz, port: metrics}
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 90
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            # Not /readyz, which fails for a hold on any one partition.
            httpGet: {path: /readyz/api, port: metrics}
            periodSeconds: 5
            timeoutSeconds: 5
          lifecycle:
            # The Service goes on sending requests for a moment after a pod is told to end.
            preStop:
              exec: {command: [sleep, "5"]}
          resources: {{ ternary .Values.api.resources .Values.resources $serves | toJson }}
          volumeMounts:
            {{- include "fairsettle.mounts" . | nindent 12 }}
            {{- include "fairsettle.archiveMount" . | nindent 12 }}
            {{- include "fairsettle.logMount" . | nindent 12 }}
            {{- include "fairsettle.gamesMount" . | nindent 12 }}
      volumes:
        {{- include "fairsettle.volumes" $given | nindent 8 }}
        {{- include "fairsettle.archiveVolume" . | nindent 8 }}
        {{- include "fairsettle.logVolume" . | nindent 8 }}
        {{- include "fairsettle.gamesVolume" . | nindent 8 }}
{{- end }}
{{- end }}
