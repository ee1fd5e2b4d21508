# readgate with PostgreSQL, behind a TLS proxy. Copy env.example to .env first. See docs/deployment.md.
name: readgate

services:
  readgate:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    env_file: .env
    environment:
      READGATE_STORE: postgres://readgate@postgres/readgate
      PGPASSWORD: ${POSTGRES_PASSWORD:?Set it in .env}
      READGATE_ALLOWED_HOSTS: ${PUBLIC_HOSTNAME:?Set it in .env},readgate
    depends_on:
      postgres:
        condition: service_healthy
    networks: [default, database]
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    # The server takes up to 25 s to answer the calls in flight.
    stop_grace_period: 30s
    restart: unless-stopped

  postgres:
    image: postgres:15
    environment:
      POSTGRES_USER: readgate
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it in .env}
    healthcheck:
      # Over TCP, because the server that sets up a new volume listens only on a socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, readgate]
      interval: 5s
      retries: 12
    networks: [database]
    volumes: ["postgres:/var/lib/postgresql/data"]
    restart: unless-stopped

  proxy:
    image: caddy:2
    environment:
      PUBLIC_HOSTNAME: ${PUBLIC_HOSTNAME:?Set it in .env}
      UPSTREAM: readgate:7323
    ports: ["80:80", "443:443"]
    volumes: ["./Caddyfile:/etc/caddy/Caddyfile:ro", "certificates:/data"]
    restart: unless-stopped

networks:
  database:
    internal: true

volumes:
  postgres:
  certificates:
