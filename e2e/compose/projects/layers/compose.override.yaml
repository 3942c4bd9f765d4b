services:
  app:
    command: ["sleep", "700"]
    environment: { SHARED: override }
    ports: ["18090:80", "18091:81"]
    dns: 192.0.2.2
    volumes: ["two:/data"]
    labels: !reset {}
