# Each attribute lies under spec.forProvider and refers to a Secret, whose decoded value is what Terraform gets.

sink "crossplane_custom_data" {
  like       = "azure_custom_data"
  api_groups = ["compute.azure.jet.crossplane.io", "compute.azure.upbound.io", "compute.azure.m.upbound.io"]
  kinds      = ["LinuxVirtualMachine", "LinuxVirtualMachineScaleSet", "OrchestratedVirtualMachineScaleSet"]
  attributes = ["customDataSecretRef", "osProfile.customDataSecretRef"]
  source     = "crossplane-contrib/provider-upjet-azure, package/crds and issue 919; provider-jet-azure v0.10.0-preview"
}

sink "crossplane_windows_custom_data" {
  like       = "azure_windows_custom_data"
  api_groups = ["compute.azure.jet.crossplane.io", "compute.azure.upbound.io", "compute.azure.m.upbound.io"]
  kinds      = ["WindowsVirtualMachine", "WindowsVirtualMachineScaleSet"]
  attributes = ["customDataSecretRef"]
  source     = "crossplane-contrib/provider-upjet-azure, package/crds and issue 919; provider-jet-azure v0.10.0-preview"
}

sink "crossplane_trusted_ca" {
  like           = "aks_trusted_ca"
  api_groups     = ["containerservice.azure.jet.crossplane.io", "containerservice.azure.upbound.io", "containerservice.azure.m.upbound.io"]
  kinds          = ["KubernetesCluster"]
  attributes     = ["httpProxyConfig.trustedCaSecretRef"]
  sends_empty_in = null
  source         = "crossplane-contrib/provider-upjet-azure, package/crds and issue 919; provider-jet-azure v0.10.0-preview"
}
