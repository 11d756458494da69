# Formscout as a small cluster on one machine. See docs/deployment.md.
x-formscout: &formscout
  build: .
  init: true
  restart: unless-stopped
  environment:
    FORMSCOUT_DB: postgresql://formscout:${POSTGRES_PASSWORD:?set it in .env}@database/formscout
    FORMSCOUT_BROKER: redis://broker:6379/0
    FORMSCOUT_TOKEN: ${FORMSCOUT_TOKEN:?set it in .env}
    FORMSCOUT_CONTACT: ${FORMSCOUT_CONTACT:-}
    TZ: ${TZ:-UTC}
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
