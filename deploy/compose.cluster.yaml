# Servers and workers on PostgreSQL and Temporal. See docs/reference/scaling.md.
name: askgraph-cluster

x-askgraph: &askgraph
  build: ..
  environment:
    ASKGRAPH_STORE: postgres://askgraph@postgres/askgraph
    PGPASSWORD: ${POSTGRES_PASSWORD:?}
    ASKGRAPH_TEMPORAL: temporal:7233
    ASKGRAPH_TOKEN: ${ASKGRAPH_TOKEN:?}
    ASKGRAPH_SECRETS_KEY: ${ASKGRAPH_SECRETS_KEY:?}
  volumes:
    # A folder with askgraph.yaml, which user 1000 can read. Without one it serves the demo.
    - ${ASKGRAPH_PROJECT_FOLDER:-project}:/project:ro
  depends_on:
    postgres: {condition: service_healthy}
    temporal: {condition: service_healthy}
  stop_grace_period: 35s
  restart: unless-stopped

services:
  server:
    <<: *askgraph
    deploy: {replicas: 2}
    healthcheck:
      test: [CMD, curl, --fail, --silent, "http://127.0.0.1:7878/api/health"]

  worker:
    <<: *askgraph
    command: [worker, --slots, "64"]
    deploy: {replicas: 2}

  proxy:
    image: caddy:2
    configs: [{source: proxy, target: /etc/caddy/Caddyfile}]
    ports: ["127.0.0.1:7878:7878"]
    depends_on: [server]
    restart: unless-stopped

  postgres:
    image: postgres:17
    command: [postgres, -c, max_connections=200]
    environment:
      POSTGRES_USER: askgraph
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, askgraph]
      interval: 2s
      retries: 30
    restart: unless-stopped

  # The development server. In production, name a Temporal cluster in ASKGRAPH_TEMPORAL instead.
  temporal:
    image: temporalio/temporal:1.9.1
    command: [server, start-dev, --headless, --ip, 0.0.0.0, --db-filename, /home/temporal/temporal.db]
    volumes: ["temporal:/home/temporal"]
    healthcheck:
      test: [CMD, temporal, operator, cluster, health]
      interval: 2s
      retries: 30
    restart: unless-stopped

configs:
  proxy:
    content: |
      :7878 {
        reverse_proxy {
          dynamic a server 7878 {
            refresh 5s
          }
          lb_try_duration 10s
          flush_interval -1
        }
      }

volumes:
  postgres:
  project:
  temporal:
