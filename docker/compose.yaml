# tourd on localhost:8080, and a Prometheus that watches it on localhost:9090.
name: tourd

services:
  tourd:
    image: tourd:cpu
    build:
      context: ..
      dockerfile: docker/Dockerfile
      target: cpu
    ports:
      - 127.0.0.1:8080:8080
    read_only: true
    cap_drop: [ALL]
    security_opt: [no-new-privileges:true]
    restart: unless-stopped
    # Longer than tourd's grace period. Docker's own ten seconds would kill it in mid-reply.
    stop_grace_period: 30s

  prometheus:
    image: prom/prometheus:v3.5.0
    ports:
      - 127.0.0.1:9090:9090
    volumes:
      - ../deploy/prometheus:/etc/prometheus:ro
      - prometheus:/prometheus
    restart: unless-stopped

volumes:
  prometheus:
