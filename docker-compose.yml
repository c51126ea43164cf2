# Redis and the three stages. It needs two folders beside this file: docs/guides/deployment.md says how to make them.
#
#   robot/     mailrun.toml, with redis.url = "redis://redis:6379/0", and the steps' programs. The [records] that
#              `mailrun init` turns on are kept here too, in records.db and records/
#   secrets/   the mailbox's password or key, which the workers never see
#
#   docker compose up -d --build --scale work=3
name: mailrun

x-stage: &stage
  build: .
  restart: unless-stopped
  init: true # collects the orphans that steps leave
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  depends_on:
    redis:
      condition: service_healthy
  logging: &logging
    driver: local # it rotates

x-mail-stage: &mail-stage
  <<: *stage
  stop_grace_period: 90s
  volumes:
    - ./robot:/robot:ro
    - ./secrets:/secrets:ro

services:
  # It has no password, so it publishes no port. Look inside with: docker compose exec redis redis-cli
  redis:
    image: redis:7-alpine
    # Keep maxmemory at about half of what the machine can spare. New mail waits when 80% of it is used.
    command: [redis-server, --appendonly, "yes", --appendfsync, always, --maxmemory, 1gb, --maxmemory-policy, noeviction]
    restart: unless-stopped
    logging: *logging
    volumes:
      - redis:/data
    healthcheck:
      test: [CMD-SHELL, "redis-cli ping | grep -q PONG"]
      interval: 5s
      start_period: 1m

  dispatch:
    <<: *mail-stage
    command: [dispatch, --follow]

  work:
    <<: *stage
    command: [work, --follow]
    stop_grace_period: 65m # running steps finish first, so keep it above your longest step's timeout
    volumes:
      - ./robot:/robot

  send:
    <<: *mail-stage
    command: [send, --follow]
    volumes:
      - ./robot:/robot # it writes the records there
      - ./secrets:/secrets:ro

volumes:
  redis:
