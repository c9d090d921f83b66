apiVersion: v1
kind: Secret
metadata:
  name: boot
  namespace: infra
data:
  once: I2Nsb3VkLWNvbmZpZwpwYWNrYWdlczogW25naW54XQo=
stringData:
  invalid: I2Nsb3VkLWNvbmZpZwpydW5jbWQ6CiAgLSBlY2hvIHN0YXR1czogcmVhZHkK
  plain: |
    #!/bin/sh
    systemctl start agent
