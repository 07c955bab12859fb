image:
  repository: "" # required: where you pushed the image of deploy/Dockerfile
  tag: "" # the chart's appVersion by default; may end in @sha256:...
  pullPolicy: IfNotPresent
  pullSecrets: [] # names

# Any FAIRSETTLE_* setting of docs/configuration.md that is not secret, without that prefix.
settings:
  KAFKA: "" # required: host:port,host:port
  # INSTALLATION: acme # for one of several releases on the same Kafka or Prometheus
  # KAFKA_SECURITY: sasl_ssl
  # KAFKA_SASL_MECHANISM: scram-sha-512
  # KAFKA_USERNAME: fairsettle
  # STAKE_LIMITS: EUR=10..50000

# Settings that are mounted as files, each from a key of a Secret that you create. null drops one.
secrets:
  DATABASE_URL: {name: fairsettle, key: database-url}
  VAULT_KEY: {name: fairsettle, key: vault-key}
  WALLET_TOKENS: {name: fairsettle, key: wallet-tokens}
  OPERATOR_TOKENS: {name: fairsettle, key: operator-tokens}
  # KAFKA_PASSWORD: {name: kafka-user, key: password}
  # KAFKA_CA: {name: kafka-ca, key: ca.crt}

# The certificate that signed Postgres's, as {name, key}, for a URL with sslmode=verify-full.
databaseCa: {}

# Games of your own, as a file name and its TOML text.
games: {}

migration:
  # These replace entries above for the job alone, so that workers need no right to change tables
  # or create topics.
  settings: {}
  secrets: {}
  grantTo: "" # the worker's role, which is then given the rights that it needs
  deadlineSeconds: 1800
  resources:
    requests: {cpu: 100m, memory: 128Mi}
    limits: {memory: 512Mi}

# Where old verdicts go, and when. It needs an image built with EXTRAS='[archive]'. The workers and
# the migration job get the same volume or credentials.
archive:
  # Give one of these two.
  url: "" # s3://bucket/prefix?region=eu-west-1
  volumeClaim: "" # an existing ReadWriteMany claim, which is mounted at /archive
  credentialsSecret: "" # a Secret with the keys AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY
  schedule: "" # such as "17 3 * * *", in UTC. Without it there is no CronJob
  olderThan: 14d # with the time between runs, under 75% of the topics' retention
  deadlineSeconds: 43200 # a run that is cut short keeps what it has done
  resources:
    requests: {cpu: 500m, memory: 512Mi}
    limits: {memory: 2Gi}

# The public log of docs/transparency.md. Give it a name and a place. The workers and the API's pods
# all get that place, which must be apart from the archive's, since you will publish it.
transparency:
  origin: "" # its name, such as example.com/log. Without it there is no log
  # Give one of these two. A bucket needs an image built with EXTRAS='[archive]'.
  url: "" # s3://bucket/prefix?region=eu-west-1
  volumeClaim: "" # an existing ReadWriteMany claim, which is mounted at /public-log
  credentialsSecret: "" # as for the archive. A pod has one AWS identity, so not a second Secret
  witnesses: [] # each as {key: its verifier key, url: its address}

replicas: 2 # more than there are partitions settle nothing

# A worker can use one whole core. The memory limit leaves room for a replay's four processes.
resources:
  requests: {cpu: 500m, memory: 400Mi}
  limits: {memory: 1536Mi}

# Pods that only serve HTTP. With any, the Service leads to them and not to the workers.
api:
  replicas: 0
  resources:
    requests: {cpu: 500m, memory: 256Mi}
    limits: {memory: 768Mi}

tmpSize: 2Gi # a replay keeps its cases there
stopSeconds: 90 # a batch's two transactions may each take TIMEOUT_SECONDS

service:
  type: ClusterIP
  port: 8080
  annotations: {}

disruptionBudget:
  enabled: true
  maxUnavailable: 1

monitoring:
  enabled: false # a PodMonitor and a PrometheusRule; needs the Prometheus Operator
  labels: {} # those by which your Prometheus selects them
  dashboards: false # a ConfigMap for Grafana's sidecar

# Scaling on lag. It needs KEDA and `monitoring.enabled`, and takes the place of `replicas`.
autoscaling:
  enabled: false
  prometheusUrl: ""
  minReplicas: 2
  maxReplicas: 4 # at most the number of partitions
  lagPerWorker: 10000

# These apply to the workers and to both jobs.
serviceAccountName: "" # an existing one; its token is not mounted
podLabels: {}
podAnnotations: {}
priorityClassName: ""
nodeSelector: {}
tolerations: []
affinity: {}
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 10001
  runAsGroup: 10001
  fsGroup: 10001 # lets that user read the secrets
  fsGroupChangePolicy: OnRootMismatch # or each start would walk the whole archive
  seccompProfile: {type: RuntimeDefault}
