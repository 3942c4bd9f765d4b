name: keys
x-idle: &idle
  image: alpine:3.22
  command: sleep 600
  stop_signal: SIGKILL

services:
  process:
    <<: *idle
    container_name: own-name
    entrypoint: ["sh", "-c"]
    command: >
      'sleep 600' "two words" back\ slash "a \"quote\" \t\n\r" $$HOME '$${x} %{y}' ${UNSET} "" ${WORDS}
    hostname: box
    domainname: example.test
    user: "1000:1000"
    group_add: ["44"]
    working_dir: /tmp
    tty: true
    stdin_open: true
    read_only: true
    restart: on-failure:3
    stop_grace_period: 1m5s
    cap_add: [NET_BIND_SERVICE]
    cap_drop: [CHOWN]
    security_opt: ["no-new-privileges:true"]
    sysctls: [net.ipv4.ip_unprivileged_port_start=80]
    ulimits: { nproc: 500, nofile: { soft: 100, hard: 200 } }
    dns: 192.0.2.53
    dns_search: [example.test]
    dns_opt: ["ndots:2"]
    extra_hosts: ["one:192.0.2.1", "two=192.0.2.2", "six=[2001:db8::1]"]
    devices: ["/dev/null:/dev/nothing:r"]
    logging: { driver: json-file, options: { max-size: 1m } }
    labels: { plain: "${TAG}", empty, 'odd "name"': "%{ if }" }

  limits:
    <<: *idle
    shm_size: 32m
    cpu_shares: 512
    cpuset: "0"
    deploy:
      replicas: 2
      restart_policy: { condition: any }
      resources:
        limits: { memory: 64M, cpus: "0.5" }
        reservations: { memory: 32M }

  text:
    <<: *idle
    env_file: [app.env, { path: absent.env, required: false }]
    environment:
      OVERRIDDEN: file
      FORMS: "$TAG ${TAG} ${UNSET:-a} ${UNSET-b} ${EMPTY:-c} ${EMPTY-d} ${TAG:+e} ${EMPTY:+f} ${EMPTY+g} ${UNSET+h} ${TAG:?i} ${EMPTY?j}"
      NESTED: ${UNSET:-${OTHER:-x${TAG}}}
      DOLLARS: "$$ $$$${x} $$${TAG} %%{y} %${TAG} 5$"
      LINES: "one\ntwo\t\"three\" \\ é"
      NUMBERS: 1.10
      OCTAL: 022
      BIG: 12345678901234567890
      WORD: yes
      FLAG: true
      DB_PASSWORD: s3cret
      PROJECT: ${COMPOSE_PROJECT_NAME}
      TAG:

  web:
    image: nginx:${TAG}
    stop_signal: SIGKILL
    ports:
      - "${PORT:-18080}:80"
      - "127.0.0.1:18081-18082:81-82"
      - "18083:83/udp"
      - 84
      - { target: 85, published: "18085", host_ip: 127.0.0.1, protocol: tcp }
    networks:
      front: { aliases: [www], ipv4_address: 172.29.7.10 }
      back:

  storage:
    <<: *idle
    networks: [back]
    tmpfs: ["/run/a", "/run/b:size=1m"]
    volumes:
      - data:/data
      - named:/named:ro
      - data:/uncopied:nocopy
      - ./conf:/conf/:ro
      - ${CONF:-./conf}:/conf2
      - { type: bind, source: ./conf, target: /long, read_only: true }
      - { type: volume, source: data, target: /long-volume }
    secrets: [from-file, { source: from-variable, target: renamed, mode: 0400 }]
    configs: [inline, { source: from-file, target: /etc/site.conf }]

  sidecar:
    <<: *idle
    network_mode: service:web
    pid: service:web
    volumes_from: [storage]

  alone:
    <<: *idle
    network_mode: none
    volumes: [/anonymous, { type: tmpfs, target: /scratch, tmpfs: { size: 2m } }]
    entrypoint: []

  built:
    stop_signal: SIGKILL
    build:
      context: app
      dockerfile: Other.Dockerfile
      target: first
      args: ["GREETING=${TAG}", UNSET]
      labels: [made=here]

networks:
  front:
    labels: [tier=front]
    driver_opts: { com.docker.network.driver.mtu: 1400 }
    ipam: { config: [{ subnet: 172.29.7.0/24, gateway: 172.29.7.254 }] }
  # Were Docker to choose these pools, it could take the one that front is in.
  back: { name: own-network, internal: true, attachable: true, ipam: { config: [{ subnet: 172.29.8.0/24 }] } }
  default: { ipam: { config: [{ subnet: 172.29.9.0/24 }] } }
volumes:
  data:
  named: { name: own-volume, labels: { kept: "yes" } }
secrets:
  from-file: { file: conf/site.conf }
  from-variable: { environment: TOKEN }
configs:
  inline: { content: "tag=${TAG}\n" }
  from-file: { file: ./conf/site.conf }
