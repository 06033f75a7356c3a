# ClickHouse, one collector (4317, 4318) and one grader (the page and API, 8080).
# Put CLICKHOUSE_PASSWORD and the three tokens in deploy/.env, each from `openssl rand -hex 24`, then:
#   docker compose -f deploy/compose.yaml up --build
name: tracegrade

x-tracegrade: &tracegrade
  build: { context: .., dockerfile: deploy/Dockerfile }
  restart: unless-stopped
  stop_grace_period: 30s
  depends_on:
    clickhouse: { condition: service_healthy }
  healthcheck:
    test: [CMD, node, -e, "fetch('http://127.0.0.1:4318/readyz').then((reply) => process.exit(reply.ok ? 0 : 1))"]
    interval: 10s

x-database: &database
  TRACEGRADE_CLICKHOUSE: http://tracegrade:${CLICKHOUSE_PASSWORD:?}@clickhouse:8123/tracegrade

services:
  clickhouse:
    image: clickhouse/clickhouse-server:26.7
    restart: unless-stopped
    environment:
      CLICKHOUSE_USER: tracegrade
      CLICKHOUSE_PASSWORD: ${CLICKHOUSE_PASSWORD:?}
      CLICKHOUSE_DEFAULT_ACCESS_MANAGEMENT: 1
    volumes:
      - clickhouse:/var/lib/clickhouse
      - ./clickhouse/quiet.xml:/etc/clickhouse-server/config.d/quiet.xml:ro
    ulimits:
      nofile: 262144
    healthcheck:
      test: [CMD, wget, -q, --spider, "http://127.0.0.1:8123/ping"]
      interval: 3s
      retries: 20

  collector:
    <<: *tracegrade
    command: [serve, --role, collector, --host, 0.0.0.0]
    environment:
      <<: *database
      TRACEGRADE_SEND_TOKEN: ${TRACEGRADE_SEND_TOKEN:?}
      TRACEGRADE_READ_TOKEN: ${TRACEGRADE_READ_TOKEN:?}
    ports: ["4317:4317", "4318:4318"]

  grader:
    <<: *tracegrade
    command: [serve, --role, grader, --host, 0.0.0.0, --rules, /rules]
    environment:
      <<: *database
      TRACEGRADE_SEND_TOKEN: ${TRACEGRADE_SEND_TOKEN:?}
      TRACEGRADE_READ_TOKEN: ${TRACEGRADE_READ_TOKEN:?}
      TRACEGRADE_ADMIN_TOKEN: ${TRACEGRADE_ADMIN_TOKEN:?}
    volumes:
      - ./rules:/rules:ro
    ports: ["8080:4318"]

volumes:
  clickhouse:
