# From the repository's root:
#   docker build -f docker/Dockerfile -t tourd:cpu .
#   docker build -f docker/Dockerfile -t tourd:cuda --target cuda .

FROM debian:12-slim AS build
WORKDIR /src
COPY deploy/build.sh deploy/
RUN ["bash", "-ec", "source deploy/build.sh; require_packages file"]
COPY . .
RUN deploy/package.sh

FROM debian:12-slim AS cpu
RUN --mount=type=bind,from=build,source=/src/build-package,target=/mnt \
    apt-get update \
    && apt-get install -y --no-install-recommends /mnt/tourd_*.deb \
    && rm -rf /var/lib/apt/lists/*
USER 65532:65532
ENV TOURD_HOST=0.0.0.0 TOURD_BACKEND=cpu
EXPOSE 8080
HEALTHCHECK --interval=10s --timeout=5s --start-period=60s CMD ["tourd", "--check-health"]
ENTRYPOINT ["tourd"]

# The CUDA image is the CPU's with two files more: the module, and the one library that it loads.
FROM nvidia/cuda:13.0.2-devel-ubuntu22.04 AS toolkit

FROM build AS module
ARG CUDA_ARCHITECTURES
RUN --mount=type=bind,from=toolkit,source=/usr/local/cuda-13.0,target=/usr/local/cuda \
    cmake -S . -B build-cuda ${CUDA_ARCHITECTURES:+"-DCMAKE_CUDA_ARCHITECTURES=$CUDA_ARCHITECTURES"} \
    && cmake --build build-cuda --target tour-cuda --parallel "$(nproc)" \
    && cp --dereference /usr/local/cuda/lib64/libcublasLt.so.13 build-cuda/

FROM cpu AS cuda
COPY --from=module /src/build-cuda/libcublasLt.so.13 /usr/lib/
COPY --from=module /src/build-cuda/libtour-cuda.so /usr/lib/tourd/
# NVIDIA's container runtime reads these and mounts the driver. Some clusters put it on that path.
ENV TOURD_BACKEND=cuda \
    NVIDIA_VISIBLE_DEVICES=all \
    NVIDIA_DRIVER_CAPABILITIES=compute,utility \
    NVIDIA_REQUIRE_CUDA="cuda>=13.0" \
    LD_LIBRARY_PATH=/usr/local/nvidia/lib64

# The last stage is the default.
FROM cpu
