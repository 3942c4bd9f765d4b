# Volumes with no name: one that the image asks for, one that the file does, and one for each replica.
name: data
services:
  db:
    build: db
    healthcheck: { test: "true", interval: 200ms }
  web:
    image: alpine:3.22
    command: sleep 600
    stop_signal: SIGKILL
    scale: 2
    environment: { DB_PASSWORD: hunter2 }
    volumes: [/cache]
    depends_on: { db: { condition: service_healthy } }
