# MediaMTX in front of Farglass, for crowds. In this folder:
#
#   FARGLASS_URL=http://127.0.0.1:8460/ FARGLASS_VIEW_TOKEN=... mediamtx mediamtx.yml
#
# Browsers then play http://HOST:8889/show/ (WebRTC) or http://HOST:8888/show/ (HLS).
paths:
  show: # the name of a stream in Farglass; list each one that the crowd may see
    runOnDemand: ./relay.sh
    runOnDemandRestart: true
    runOnDemandStartTimeout: 30s

# Anyone who reaches these ports may watch. Only this machine may publish.
authInternalUsers:
  - { user: any, permissions: [{ action: read }] }
  - { user: any, ips: [127.0.0.1, "::1"], permissions: [{ action: publish }] }

rtspTransports: [tcp]
rtmp: false
srt: false
