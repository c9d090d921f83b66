apiVersion: compute.azure.upbound.io/v1beta1
kind: LinuxVirtualMachine
metadata:
  name: encoded-once
spec:
  forProvider:
    customDataSecretRef:
      namespace: infra
      name: boot
      key: once
---
apiVersion: compute.azure.upbound.io/v1beta1
kind: LinuxVirtualMachineScaleSet
metadata:
  name: plain
spec:
  forProvider:
    customDataSecretRef:
      namespace: infra
      name: boot
      key: plain
---
apiVersion: compute.azure.upbound.io/v1beta1
kind: LinuxVirtualMachine
metadata:
  name: invalid
spec:
  forProvider:
    customDataSecretRef:
      namespace: infra
      name: boot
      key: invalid
