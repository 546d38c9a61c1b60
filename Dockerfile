# docker build -t farglass . && docker run --rm --gpus all -p 127.0.0.1:8460:8460 farglass
# A CUDA 12 image gives a server that also runs on drivers older than 580.
ARG CUDA_IMAGE=nvidia/cuda:13.0.1-devel-ubuntu24.04
ARG BASE_IMAGE=debian:12-slim

FROM ${CUDA_IMAGE} AS cuda

FROM ${BASE_IMAGE} AS build
COPY --from=cuda /usr/local/cuda/ /usr/local/cuda/
COPY . /source
WORKDIR /source
RUN apt-get update && apt-get install --yes --no-install-recommends file dpkg-dev \
 && ./run --version && cd build && cpack \
 && mkdir /nvrtc && cp -P /usr/local/cuda/lib64/libnvrtc.so.* /usr/local/cuda/lib64/libnvrtc-builtins.so.* /nvrtc

FROM ${BASE_IMAGE}
COPY --from=build /source/build/*.deb /tmp/
COPY --from=build /nvrtc/ /usr/local/lib/
# g++ compiles kernels where there is no GPU. Without the vendor file, EGL would never find one.
RUN apt-get update \
 && apt-get install --yes --no-install-recommends /tmp/*.deb g++ curl libxext6 \
 && rm -rf /tmp/*.deb /var/lib/apt/lists/* && ldconfig \
 && echo '{"file_format_version": "1.0.0", "ICD": {"library_path": "libEGL_nvidia.so.0"}}' \
    > /usr/share/glvnd/egl_vendor.d/10_nvidia.json \
 && useradd --uid 10001 --create-home farglass
ENV NVIDIA_DRIVER_CAPABILITIES=compute,graphics,video,utility FARGLASS_HOST=0.0.0.0 FARGLASS_PORT=8460
USER 10001
WORKDIR /home/farglass
EXPOSE 8460
HEALTHCHECK --interval=10s --timeout=5s --start-period=30s \
    CMD curl --fail --silent --insecure "http${FARGLASS_CERT:+s}://127.0.0.1:$FARGLASS_PORT/healthz"
ENTRYPOINT ["farglass"]
