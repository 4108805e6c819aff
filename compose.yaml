# Needs a .env beside it with POSTGRES_PASSWORD and your settings. See docs/operations.md.
name: pensieve

x-pensieve: &pensieve
  build: .
  env_file: .env
  environment:
    DATABASE_URL: postgres://pensieve@database/pensieve
    # Apart from the address, so that no character of it needs encoding.
    PGPASSWORD: ${POSTGRES_PASSWORD:?Put POSTGRES_PASSWORD in .env}
  volumes:
    - workspace:/data
    - site:/site
  depends_on:
    database:
      condition: service_healthy
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped
  stop_grace_period: 15s

services:
  web:
    <<: *pensieve
    ports: ["127.0.0.1:8000:8000"]

  worker:
    <<: *pensieve
    command: [pensieve, worker]
    healthcheck:
      test: [CMD, pensieve, doctor, --only, own-worker]
      interval: 60s
      timeout: 30s
      start_period: 60s

  database:
    image: postgres:17
    environment:
      POSTGRES_USER: pensieve
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Put POSTGRES_PASSWORD in .env}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, which the server opens only once it has made the database.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, pensieve]
      interval: 5s
      retries: 12
    restart: unless-stopped

volumes:
  database:
  site:
  workspace:
