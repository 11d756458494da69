# Formscout as a small cluster on one machine. See docs/deployment.md.
x-formscout: &formscout
  build: .
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped
  environment:
    FORMSCOUT_DB: postgresql://formscout:${POSTGRES_PASSWORD:?set it in .env}@database/formscout
    FORMSCOUT_BROKER: redis://broker:6379/0
    FORMSCOUT_TOKEN: ${FORMSCOUT_TOKEN:?set it in .env}
    FORMSCOUT_CONTACT: ${FORMSCOUT_CONTACT:-}
    TZ: ${TZ:-UTC}
    # These are passed on if .env or the shell sets them.
    FORMSCOUT_NOTIFY:
    FORMSCOUT_SEARXNG_URL:
    FORMSCOUT_QIANFAN_KEY:
    FORMSCOUT_SEARCH_PAUSE:
    FORMSCOUT_QIANFAN_URL:
    http_proxy:
    https_proxy:
    all_proxy:
    no_proxy:
    HTTP_PROXY:
    HTTPS_PROXY:
    ALL_PROXY:
    NO_PROXY:
  volumes:
    - home:/data
  depends_on:
    database:
      condition: service_healthy
    broker:
      condition: service_started

services:
  database:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: formscout
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: pg_isready --host 127.0.0.1 --username formscout
      interval: 2s
      retries: 30

  broker:
    image: redis:7
    restart: unless-stopped

  worker:
    <<: *formscout
    command: worker

  nightly:
    <<: *formscout
    command: schedule --at 02:00 --cluster

  web:
    <<: *formscout
    command: serve --host 0.0.0.0
    ports:
      - 127.0.0.1:8000:8000

volumes:
  database:
  home:
