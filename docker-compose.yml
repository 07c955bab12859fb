# A whole installation on one machine: `docker compose up`. See docs/deployment.md.
name: fairsettle

x-confined: &confined
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-fairsettle: &fairsettle
  <<: *confined
  build: {context: ., dockerfile: deploy/Dockerfile}
  init: true
  read_only: true
  tmpfs: [/tmp]

services:
  secrets:
    <<: *fairsettle
    user: "0:0" # a new volume belongs to root
    network_mode: none
    entrypoint: [python, /make_secrets.py]
    command: [/secrets, /public-log]
    volumes:
      - ./deploy/compose/make_secrets.py:/make_secrets.py:ro
      - database-secrets:/secrets/database
      - worker-secrets:/secrets/worker
      - wallet-secrets:/secrets/wallet
      - grafana-secrets:/secrets/grafana
      - public-log:/public-log

  kafka:
    <<: *confined
    image: apache/kafka:4.1.1
    restart: unless-stopped
    stop_grace_period: 1m
    # One KAFKA_* variable makes the image drop its whole default configuration.
    environment:
      CLUSTER_ID: ZmFpcnNldHRsZS1sb2NhbA
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@127.0.0.1:9093
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_INTER_BROKER_LISTENER_NAME: CONTAINERS
      KAFKA_LISTENERS: CONTAINERS://0.0.0.0:19092,HOST://0.0.0.0:9092,CONTROLLER://127.0.0.1:9093
      KAFKA_ADVERTISED_LISTENERS: CONTAINERS://kafka:19092,HOST://127.0.0.1:${KAFKA_PORT:-9092}
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: CONTAINERS:PLAINTEXT,HOST:PLAINTEXT,CONTROLLER:PLAINTEXT
      # The default is under /tmp. The image gives this folder to its user, and so a new volume too.
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
      KAFKA_OFFSETS_TOPIC_NUM_PARTITIONS: 3
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_NUM_PARTITIONS: 3
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
    ports: ["127.0.0.1:${KAFKA_PORT:-9092}:9092"]
    volumes: ["kafka-data:/var/lib/kafka/data"]
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-topics.sh, --bootstrap-server, "kafka:19092", --list]
      interval: 20s # each check starts a JVM
      timeout: 30s
      start_period: 2m

  postgres:
    image: postgres:17.6-bookworm
    restart: unless-stopped
    stop_grace_period: 1m
    shm_size: 256mb
    depends_on:
      secrets: {condition: service_completed_successfully}
    environment:
      POSTGRES_USER: fairsettle
      POSTGRES_DB: fairsettle
      POSTGRES_PASSWORD_FILE: /secrets/database/password
    volumes:
      - postgres-data:/var/lib/postgresql/data
      - database-secrets:/secrets/database:ro
    healthcheck:
      # Over TCP, because the image first sets up through a server that has only a Unix socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=fairsettle]
      interval: 5s
      start_period: 2m

  migrate:
    <<: *fairsettle
    command: [migrate]
    depends_on:
      kafka: {condition: service_healthy}
      postgres: {condition: service_healthy}
    environment:
      FAIRSETTLE_KAFKA: kafka:19092
      FAIRSETTLE_DATABASE_URL_FILE: /secrets/database/url
    volumes: ["database-secrets:/secrets/database:ro"]

  worker:
    <<: *fairsettle
    restart: unless-stopped
    stop_grace_period: 90s # a batch's two transactions may take 30 s each
    depends_on:
      migrate: {condition: service_completed_successfully}
    environment:
      FAIRSETTLE_KAFKA: kafka:19092
      FAIRSETTLE_DATABASE_URL_FILE: /secrets/database/url
      FAIRSETTLE_VAULT_KEY_FILE: /secrets/worker/vault-key
      FAIRSETTLE_WALLET_TOKENS_FILE: /secrets/worker/wallet-tokens
      FAIRSETTLE_OPERATOR_TOKENS_FILE: /secrets/worker/operator-token
      FAIRSETTLE_METRICS_HTTP: 0.0.0.0:9464 # for Prometheus; it needs no token, so is not published
      FAIRSETTLE_BEACON_URL: none
      # Naming the public log turns it on.
      FAIRSETTLE_TRANSPARENCY_ORIGIN: ${TRANSPARENCY_ORIGIN:-}
      FAIRSETTLE_TRANSPARENCY_URL: ${TRANSPARENCY_ORIGIN:+/public-log}
      FAIRSETTLE_WITNESSES: ${WITNESSES:-}
    ports: ["127.0.0.1:${WORKER_PORT:-8080}:8080"]
    volumes:
      - database-secrets:/secrets/database:ro
      - worker-secrets:/secrets/worker:ro
      - public-log:/public-log
    healthcheck:
      # The image has neither curl nor wget.
      test:
        - CMD
        - python
        - -c
        - |
          import http.client, sys
          worker = http.client.HTTPConnection("127.0.0.1:9464")
          worker.request("GET", "/readyz")
          sys.exit(worker.getresponse().status != 200)
      interval: 5s
      start_period: 2m

  # It serves nothing to check, and exits if it cannot bet.
  wallet:
    <<: *fairsettle
    command: [demo, --against, "http://worker:8080"]
    restart: on-failure
    depends_on:
      worker: {condition: service_healthy}
    environment:
      FAIRSETTLE_KAFKA: kafka:19092
      FAIRSETTLE_WALLET_TOKENS_FILE: /secrets/wallet/token
    volumes: ["wallet-secrets:/secrets/wallet:ro"]

  prometheus:
    <<: *confined
    image: prom/prometheus:v3.5.0
    restart: unless-stopped
    command:
      - --config.file=/etc/prometheus/prometheus.yml
      - --storage.tsdb.path=/prometheus
      - --web.listen-address=0.0.0.0:9090
    ports: ["127.0.0.1:${PROMETHEUS_PORT:-9090}:9090"]
    volumes:
      - ./deploy/compose/prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ./deploy/prometheus/rules:/etc/prometheus/rules:ro
      - prometheus-data:/prometheus
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:9090/-/ready"]
      interval: 10s
      start_period: 1m

  grafana:
    <<: *confined
    image: grafana/grafana:12.3.1
    restart: unless-stopped
    depends_on:
      secrets: {condition: service_completed_successfully}
      prometheus: {condition: service_healthy}
    environment:
      GF_SECURITY_ADMIN_PASSWORD__FILE: /secrets/grafana/admin-password
      GF_SECURITY_SECRET_KEY__FILE: /secrets/grafana/secret-key
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/rtp.json
      FAIRSETTLE_PROMETHEUS_URL: http://prometheus:9090
      FAIRSETTLE_DASHBOARDS: /etc/grafana/dashboards
    ports: ["127.0.0.1:${GRAFANA_PORT:-3000}:3000"]
    volumes:
      - ./deploy/grafana/provisioning/datasources:/etc/grafana/provisioning/datasources:ro
      - ./deploy/grafana/provisioning/dashboards:/etc/grafana/provisioning/dashboards:ro
      - ./deploy/grafana/dashboards:/etc/grafana/dashboards:ro
      - grafana-data:/var/lib/grafana
      - grafana-secrets:/secrets/grafana:ro
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:3000/api/health"]
      interval: 10s
      start_period: 2m

volumes:
  kafka-data:
  postgres-data:
  public-log:
  prometheus-data:
  grafana-data:
  database-secrets:
  worker-secrets:
  wallet-secrets:
  grafana-secrets:
