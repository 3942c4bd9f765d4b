name: layers
include: [parts/part.yaml]
services:
  app:
    extends: { file: common/base.yaml, service: base }
    environment: [OWN=1, SHARED=app]
    ports: ["18090:80"]
    dns: [192.0.2.1]
    volumes: ["one:/data", "one:/kept"]
    labels: { gone: "1" }
  twin:
    extends: app
    ports: !override ["18092:80"]
  debug:
    extends: { file: common/base.yaml, service: root }
    profiles: [debug]
  off:
    extends: { file: common/base.yaml, service: root }
    profiles: [other]
volumes: { one, two }
