{{- $role := include "fairsettle.roles" . | splitList " " | last -}}
apiVersion: v1
kind: Service
metadata:
  name: {{ include "fairsettle.name" . }}
  labels: {{- include "fairsettle.workerLabels" . | nindent 4 }}
  annotations: {{ toJson .Values.service.annotations }}
spec:
  type: {{ .Values.service.type }}
  selector: {{- include (printf "fairsettle.%sLabels" $role) . | nindent 4 }}
  ports:
    - {name: http, port: {{ .Values.service.port }}, targetPort: http}
