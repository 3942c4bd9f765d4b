# Plandock on PostgreSQL. Its settings go in a file .env beside this one: see docs/operations.md.
name: plandock

x-authorities: &authorities ${PLANDOCK_CA_FILE:-/dev/null}:/etc/plandock/authorities.pem:ro

x-plandock: &plandock
  build:
    context: .
    args:
      BUILD_IMAGE: ${BUILD_IMAGE:-node:24-bookworm}
      RUN_IMAGE: ${RUN_IMAGE:-node:24-bookworm-slim}
  init: true
  restart: unless-stopped
  depends_on:
    database:
      condition: service_healthy
  env_file:
    - path: .env
      required: false
  environment:
    PLANDOCK_CA_FILE: ${PLANDOCK_CA_FILE:+/etc/plandock/authorities.pem}
    DATABASE_URL: postgresql://plandock@database/plandock
    PGPASSWORD: ${POSTGRES_PASSWORD:?Set it in .env}
    PLANDOCK_KEY: ${PLANDOCK_KEY:?Set it in .env, to the output of openssl rand -hex 32}
    PLANDOCK_URL: ${PLANDOCK_URL:-http://127.0.0.1:3000}
    # A proxy on this machine reaches the published port through Docker's bridge.
    PLANDOCK_TRUSTED_PROXIES: ${PLANDOCK_TRUSTED_PROXIES:-172.16.0.0/12}
    PLANDOCK_SMTP_HOST: ${PLANDOCK_SMTP_HOST:-}
    PLANDOCK_SMTP_PORT: ${PLANDOCK_SMTP_PORT:-}
    PLANDOCK_SMTP_SECURITY: ${PLANDOCK_SMTP_SECURITY:-}
    PLANDOCK_SMTP_USER: ${PLANDOCK_SMTP_USER:-}
    PLANDOCK_SMTP_PASSWORD: ${PLANDOCK_SMTP_PASSWORD:-}
    PLANDOCK_SMTP_FROM: ${PLANDOCK_SMTP_FROM:-}

services:
  web:
    <<: *plandock
    command: [serve, --host, 0.0.0.0, --no-worker]
    volumes:
      - *authorities
    ports:
      - 127.0.0.1:3000:3000
    healthcheck:
      test: [CMD, node, --eval, "fetch('http://127.0.0.1:3000/api/health').then(({ ok }) => process.exit(ok ? 0 : 1))"]
      start_period: 1m

  worker:
    <<: *plandock
    command: [worker]
    # Whoever has the socket is root on the host, whatever user it runs as.
    user: "0:0"
    volumes:
      - *authorities
      - ${DOCKER_SOCKET:-/var/run/docker.sock}:/var/run/docker.sock
    # Time for an apply's calls in flight to finish.
    stop_grace_period: 5m

  database:
    image: ${POSTGRES_IMAGE:-postgres:17}
    restart: unless-stopped
    environment:
      POSTGRES_USER: plandock
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it in .env}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, plandock]
      interval: 2s
      retries: 60

volumes:
  database:
