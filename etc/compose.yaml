# Waystone with its own PostgreSQL. Choose the two secrets once, keep them, and start both:
#   printf 'POSTGRES_PASSWORD=%s\nWAYSTONE_ADMIN_KEY=%s\n' $(openssl rand -hex 24) $(openssl rand -hex 24) >etc/.env
#   docker compose -f etc/compose.yaml up --build
name: waystone

services:
  database:
    image: postgres:15
    environment:
      POSTGRES_DB: game
      POSTGRES_USER: waystone
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in etc/.env}
    volumes:
      - data:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, which PostgreSQL opens only after its first start has made the database.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=waystone, --dbname=game]
      interval: 2s
      retries: 60
    restart: unless-stopped

  waystone:
    build:
      context: ..
      dockerfile: etc/Containerfile
    # For your own game, take out --demo, and give the address at which players reach the server.
    command: [serve, --listen=:8080, --advertise-url=http://127.0.0.1:8080, --demo]
    environment:
      DATABASE_URL: postgresql://waystone@database/game
      PGPASSWORD: ${POSTGRES_PASSWORD:?set it in etc/.env}
      WAYSTONE_ADMIN_KEY: ${WAYSTONE_ADMIN_KEY:?set it in etc/.env}
    ports:
      - 127.0.0.1:8080:8080
    depends_on:
      database:
        condition: service_healthy
    healthcheck:
      test: [CMD, curl, --fail, --silent, http://127.0.0.1:8080/healthz]
    read_only: true
    restart: unless-stopped

volumes:
  data:
