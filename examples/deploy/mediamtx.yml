# MediaMTX in front of Farglass, for crowds. In this folder:
#
#   export FARGLASS_URL=http://127.0.0.1:8460/ FARGLASS_VIEW_TOKEN=...
#   MTX_AUTHINTERNALUSERS_0_PASS=PASSWORD mediamtx mediamtx.yml
#
# Browsers then play http://HOST:8889/show/ (WebRTC) or http://HOST:8888/show/ (HLS), as the user
# "viewer" with that password.
paths:
  show: # the name of a stream in Farglass; list each one that the crowd may see
    runOnDemand: ./relay.sh
    runOnDemandRestart: true
    runOnDemandStartTimeout: 30s
    overridePublisher: false

authInternalUsers:
  # No password has this hash, so nobody can watch until the variable above replaces it.
  - user: viewer
    pass: sha256:AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA=
    permissions: [{ action: read }]
  - { user: any, ips: [127.0.0.1, "::1"], permissions: [{ action: publish }] }

rtspTransports: [tcp]
rtmp: false
srt: false
