# From the repository's root, with .env filled in: docker compose up -d --build
# Paths here are relative to this file.
name: zabbix-investigation-mcp

services:
  mcp:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    env_file: ../.env
    environment:
      # Fixed, so that a .env written for a run without Docker cannot move the server away from the published port.
      MCP_HOST: 0.0.0.0
      MCP_PORT: "3000"
    ports:
      # Docker's rules come before a firewall's: this address decides who can connect.
      - "${MCP_BIND_ADDRESS:-127.0.0.1}:${MCP_PUBLISHED_PORT:-3000}:3000"
    volumes:
      # The working folder is /, so ZABBIX_CA_FILE=deploy/secrets/ca.pem names the same file inside and out.
      - ./secrets:/deploy/secrets:ro
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    mem_limit: 256m
    restart: unless-stopped
    # The server gives calls in flight up to 60 seconds.
    stop_grace_period: 65s
    logging:
      driver: json-file
      options: { max-size: 10m, max-file: "5" }
