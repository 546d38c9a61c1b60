# docker compose up: the log has the URL. Remove `deploy` on a machine with no GPU.
services:
  farglass:
    build: ../..
    image: farglass
    ports: ["127.0.0.1:8460:8460"]
    restart: unless-stopped
    cap_drop: [ALL]
    # For your own files: volumes: ["./shaders:/data:ro"] and command: [/data/mine.frag]
    deploy:
      resources:
        reservations:
          devices:
            - { driver: nvidia, count: 1, capabilities: [gpu, compute, graphics, video, utility] }
