# A server and a producer in one pod, at https://example.org/farglass/. Set the two images and the
# host, and make the secret first:
#
#   kubectl create secret generic farglass --from-literal=token=$(openssl rand -hex 16)
#
# Then open that address with #token=TOKEN after it. This prints the token:
#
#   kubectl get secret farglass -o jsonpath={.data.token} | base64 -d
apiVersion: apps/v1
kind: Deployment
metadata: { name: farglass }
spec:
  replicas: 1 # a stream lives in one server
  strategy: { type: Recreate }
  selector: { matchLabels: { app: farglass } }
  template:
    metadata: { labels: { app: farglass } }
    spec:
      enableServiceLinks: false # they would set FARGLASS_PORT to a URL
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: server
          image: farglass
          env:
            - { name: FARGLASS_TOKEN_FILE, value: /secret/token }
            - { name: FARGLASS_SOCKET, value: /run/farglass/socket }
            - { name: FARGLASS_PUBLIC_URL, value: "https://example.org/farglass/" }
            - { name: FARGLASS_LOG_JSON, value: "1" }
          ports: [{ name: http, containerPort: 8460 }]
          resources:
            requests: { cpu: "2", memory: 2Gi }
            limits: { nvidia.com/gpu: 1, memory: 8Gi }
          startupProbe: { httpGet: { path: /healthz, port: http }, failureThreshold: 30 }
          readinessProbe: { httpGet: { path: /healthz, port: http } }
          # Slower than --hang-timeout, so the supervisor has the first try.
          livenessProbe: { httpGet: { path: /healthz, port: http }, failureThreshold: 6 }
          securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: [ALL] } }
          volumeMounts:
            - { name: secret, mountPath: /secret, readOnly: true }
            - { name: socket, mountPath: /run/farglass }
        - name: producer
          image: your-program # with the farglass wheel installed
          env: [{ name: FARGLASS_SOCKET, value: /run/farglass/socket }]
          securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: [ALL] } }
          volumeMounts: [{ name: socket, mountPath: /run/farglass }]
      volumes:
        - { name: secret, secret: { secretName: farglass, defaultMode: 0440 } }
        - { name: socket, emptyDir: {} }
---
apiVersion: v1
kind: Service
metadata: { name: farglass }
spec:
  selector: { app: farglass }
  ports: [{ name: http, port: 80, targetPort: http }]
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: farglass
  annotations:
    nginx.ingress.kubernetes.io/use-regex: "true"
    nginx.ingress.kubernetes.io/rewrite-target: /$1
    nginx.ingress.kubernetes.io/proxy-buffering: "off"
    nginx.ingress.kubernetes.io/proxy-body-size: 512m
spec:
  ingressClassName: nginx
  tls: [{ hosts: [example.org], secretName: example-org-tls }]
  rules:
    - host: example.org
      http:
        paths:
          - path: /farglass/(.*)
            pathType: ImplementationSpecific
            backend: { service: { name: farglass, port: { name: http } } }
