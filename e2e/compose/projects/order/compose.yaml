# Each service ends at once, and fails, if it starts before its turn.
name: order
x-step: &step
  image: alpine:3.22
  stop_signal: SIGKILL
  volumes: ["marks:/marks"]
services:
  db:
    <<: *step
    command: sh -c 'sleep 1 && touch /marks/db && sleep 600'
    healthcheck: { test: test -e /marks/db, interval: 200ms, timeout: 5s, retries: 100, start_period: 1s }
  migrate:
    <<: *step
    command: sh -c 'test -e /marks/db && sleep 1 && touch /marks/migrated'
    healthcheck: { disable: true }
    depends_on: { db: { condition: service_healthy } }
  app:
    <<: *step
    command: sh -c 'test -e /marks/migrated && sleep 600'
    depends_on: { migrate: { condition: service_completed_successfully } }
volumes: { marks }
