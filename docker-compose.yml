# Intact beside Postgres. "docker compose up" serves the demo; set INTACT_REPO to serve your own repository.
# The way in is the one-time admin link in the log.
name: intact

services:
  intact:
    build: .
    command: ["serve", "--demo${INTACT_REPO:+=false}"]
    environment:
      INTACT_REPO: ${INTACT_REPO:-}
      INTACT_BRANCH: ${INTACT_BRANCH:-}
      INTACT_PUBLIC_URL: ${INTACT_PUBLIC_URL:-}
      INTACT_AUTOMATION: ${INTACT_AUTOMATION:-review}
      INTACT_WEBHOOK_SECRET: ${INTACT_WEBHOOK_SECRET:-}
      INTACT_POLL_INTERVAL: ${INTACT_POLL_INTERVAL:-1m}
      INTACT_DATABASE_URL: postgres://intact@postgres:5432/intact?sslmode=disable
      PGPASSWORD: ${POSTGRES_PASSWORD:-intact}
    ports:
      - 127.0.0.1:8080:8080
    volumes:
      - data:/data
    init: true
    stop_grace_period: 30s
    restart: unless-stopped
    depends_on:
      postgres:
        condition: service_healthy

  postgres:
    image: postgres:17-alpine
    environment:
      POSTGRES_USER: intact
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-intact}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, because the image's first start answers on the socket before it is ready.
      test: ["CMD", "pg_isready", "--host=127.0.0.1", "--username=intact"]
      interval: 2s
      retries: 30
    restart: unless-stopped

volumes:
  data:
  postgres:
