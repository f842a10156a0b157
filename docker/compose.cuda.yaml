# Given after compose.yaml, this runs tourd on one GPU.
services:
  tourd:
    image: tourd:cuda
    build:
      target: cuda
    deploy:
      resources:
        reservations:
          devices:
            - driver: nvidia
              count: 1
              capabilities: [gpu]
