#!/bin/bash
# Copies a stream's video into MediaMTX, which runs this when the first viewer comes, and sets
# MTX_PATH and RTSP_PORT. Nothing is encoded again.
set -euo pipefail
# MediaMTX takes an empty password to mean that any will do.
: "${MTX_AUTHINTERNALUSERS_0_PASS:?must be the password for viewers}"
server=${FARGLASS_URL%%[?#]*} # the address that Farglass prints will do
video="${server%/}/api/streams/$MTX_PATH/video.mp4?size=${SIZE:-1280x720}&bitrate=${BITRATE:-4M}"

# FFmpeg could fetch the video itself, but other users would see the token on its command line.
echo "Authorization: Bearer $FARGLASS_VIEW_TOKEN" |
    curl --silent --show-error --fail --no-buffer --header @- "$video" |
    ffmpeg -loglevel error -probesize 32 -analyzeduration 0 -f mp4 -i - \
        -codec copy -f rtsp -rtsp_transport tcp "rtsp://127.0.0.1:$RTSP_PORT/$MTX_PATH"
