services:
  root:
    image: alpine:3.22
    command: sleep 600
    stop_signal: SIGKILL
  base:
    extends: root
    environment: { BASE: "${WHO}", SHARED: base }
    volumes: ["./base.yaml:/base.yaml:ro"]
