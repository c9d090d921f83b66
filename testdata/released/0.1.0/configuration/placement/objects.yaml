apiVersion: compute.example.com/v1
kind: Server
metadata:
  name: listed
spec:
  forProvider:
    bootSecretRef:
      namespace: infra
      name: boot
      key: script
---
apiVersion: compute.example.com/v1
kind: Disk
metadata:
  name: other-kind
spec:
  forProvider:
    bootSecretRef:
      namespace: infra
      name: boot
      key: other
---
apiVersion: storage.example.com/v1
kind: Server
metadata:
  name: other-group
spec:
  forProvider:
    bootSecretRef:
      namespace: infra
      name: boot
      key: other
---
apiVersion: v1
kind: Secret
metadata:
  name: boot
  namespace: infra
stringData:
  script: |
    #!/bin/sh
    systemctl start agent
  other: |
    #!/bin/sh
    systemctl start other
