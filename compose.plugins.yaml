# Add this to compose.yaml to run provider plugins: see docs/operations.md.
services:
  worker:
    build:
      args:
        PLUGINS: "yes"
    # Docker's defaults forbid the namespaces and the /proc of bubblewrap's sandbox. They guard little here, as this
    # container has the Docker socket.
    security_opt:
      - seccomp=unconfined
      - apparmor=unconfined
      - systempaths=unconfined
    environment:
      OPENTOFU_ENFORCE_GPG_VALIDATION: ${OPENTOFU_ENFORCE_GPG_VALIDATION:-}
      OPENTOFU_ENFORCE_GPG_EXPIRATION: ${OPENTOFU_ENFORCE_GPG_EXPIRATION:-}
    volumes:
      - plugins:/var/cache/plandock

volumes:
  plugins:
