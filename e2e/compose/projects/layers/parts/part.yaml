services:
  part:
    image: alpine:3.22
    command: sleep 600
    stop_signal: SIGKILL
    environment: { WHO: "${WHO}", ONLY: "${ONLY}" }
    volumes: [".:/part:ro"]
