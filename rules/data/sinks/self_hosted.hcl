sink "openstack_instance" {
  resources       = ["openstack_compute_instance_v2"]
  attributes      = ["user_data"]
  platform        = "OpenStack"
  encoding        = "auto"
  gzip            = true
  leftover_base64 = "kept"
  limit           = { max = 65535, unit = "base64" }
  windows_agent   = "cloudbase"
  readable        = true
  source          = "nova 34.0.0, api/openstack/compute/schemas/servers.py; gophercloud, servers/requests.go; Cloudbase-Init, metadata/services/base.py"
}

sink "openstack_key_pair" {
  resources  = ["openstack_compute_keypair_v2"]
  attributes = ["public_key"]
  kind       = "ssh_key"
  platform   = "OpenStack"
  source     = "nova 34.0.0, crypto.py"
}

sink "vsphere_guestinfo" {
  resources       = ["vsphere_virtual_machine"]
  attributes      = ["extra_config[\"guestinfo.userdata\"]"]
  platform        = "vSphere"
  gzip            = true
  leftover_base64 = "kept"
  encoding_key    = { name = "guestinfo.userdata.encoding", base64 = ["base64", "b64"], gzip = ["gzip+base64", "gz+b64"] }
  limit           = { max = 65536 }
  windows_agent   = "cloudbase"
  source          = "cloud-init, sources/DataSourceVMware.py; the limit is from vmware-tanzu/vm-operator issue 148; Cloudbase-Init, metadata/services/vmwareguestinfoservice.py"
}

sink "vsphere_ovf" {
  resources     = ["vsphere_virtual_machine"]
  attributes    = ["vapp.properties[\"user-data\"]"]
  platform      = "vSphere"
  encoding      = "auto"
  windows_agent = "cloudbase"
  source        = "cloud-init, sources/DataSourceOVF.py"
}

sink "libvirt_user_data" {
  resources     = ["libvirt_cloudinit_disk"]
  attributes    = ["user_data"]
  platform      = "libvirt"
  windows_agent = "cloudbase"
  source        = "terraform-provider-libvirt, docs/resources/cloudinit_disk.md"
}

sink "libvirt_meta_data" {
  like       = "libvirt_user_data"
  resources  = ["libvirt_cloudinit_disk"]
  attributes = ["meta_data"]
  guest      = "data"
}

sink "xen_orchestra_cloud_config" {
  resources     = ["xenorchestra_vm"]
  attributes    = ["cloud_config"]
  platform      = "Xen Orchestra"
  windows_agent = "cloudbase"
  source        = "vatesfr/terraform-provider-xenorchestra 0.40.0, docs/resources/vm.md"
}

sink "libvirt_network_config" {
  like           = "libvirt_meta_data"
  resources      = ["libvirt_cloudinit_disk"]
  attributes     = ["network_config"]
  network_config = true
}

sink "xen_orchestra_network_config" {
  like       = "libvirt_network_config"
  resources  = ["xenorchestra_vm"]
  attributes = ["cloud_network_config"]
  platform   = "Xen Orchestra"
  source     = "vatesfr/terraform-provider-xenorchestra, docs/resources/vm.md"
}

sink "proxmox_snippet" {
  resources      = ["proxmox_virtual_environment_file"]
  attributes     = ["source_raw.data"]
  needs_consumer = true
  platform       = "Proxmox"
  windows_agent  = "cloudbase"
  source         = "bpg/terraform-provider-proxmox, docs/resources/virtual_environment_file.md"
}

sink "proxmox_ssh_keys" {
  resources  = ["proxmox_virtual_environment_vm", "proxmox_virtual_environment_container"]
  attributes = ["initialization.user_account.keys[*]"]
  kind       = "ssh_key"
  platform   = "Proxmox"
  source     = "bpg/terraform-provider-proxmox, docs/resources/virtual_environment_vm.md"
}

consumer "proxmox_machine" {
  resources  = ["proxmox_virtual_environment_vm"]
  references = ["initialization.user_data_file_id", "initialization.vendor_data_file_id"]
  of         = ["proxmox_virtual_environment_file"]
  role       = "machine"
  source     = "bpg/terraform-provider-proxmox, docs/resources/virtual_environment_vm.md"
}

sink "kubernetes_certificate" {
  providers  = ["kubernetes"]
  attributes = ["cluster_ca_certificate", "client_certificate"]
  kind       = "certificate"
  platform   = "the kubernetes provider"
  source     = "terraform-provider-kubernetes, manifest/provider/configure.go"
}

sink "kubernetes_client_key" {
  like             = "kubernetes_certificate"
  providers        = ["kubernetes"]
  attributes       = ["client_key"]
  certificate_form = "pem_key"
}

sink "helm_certificate" {
  providers  = ["helm"]
  attributes = ["kubernetes.cluster_ca_certificate"]
  kind       = "certificate"
  platform   = "the helm provider"
  source     = "terraform-provider-helm 3.1.2, docs/index.md"
}

sink "acme_account_key" {
  resources        = ["acme_registration", "acme_certificate"]
  attributes       = ["account_key_pem"]
  kind             = "certificate"
  platform         = "the acme provider"
  certificate_form = "pem_key"
  source           = "vancluever/terraform-provider-acme 2.48.3, privateKeyFromPEM"
}

sink "argocd_certificate" {
  resources  = ["argocd_cluster", "argocd_repository", "argocd_repository_credentials", "argocd_repository_certificate"]
  attributes = ["config.tls_client_config.ca_data", "config.tls_client_config.cert_data", "tls_client_cert_data", "https.cert_data"]
  kind       = "certificate"
  platform   = "Argo CD"
  source     = "argoproj-labs/terraform-provider-argocd 7.16.0, docs"
}

sink "argocd_private_key" {
  like             = "argocd_certificate"
  resources        = ["argocd_cluster", "argocd_repository", "argocd_repository_credentials"]
  attributes       = ["config.tls_client_config.key_data", "tls_client_cert_key", "ssh_private_key", "githubapp_private_key"]
  certificate_form = "pem_key"
}

sink "argocd_provider_certificate" {
  providers  = ["argocd"]
  attributes = ["kubernetes.cluster_ca_certificate", "kubernetes.client_certificate"]
  kind       = "certificate"
  platform   = "the argocd provider"
  source     = "argoproj-labs/terraform-provider-argocd 7.16.0, docs"
}

sink "argocd_provider_private_key" {
  like             = "argocd_provider_certificate"
  providers        = ["argocd"]
  attributes       = ["kubernetes.client_key"]
  certificate_form = "pem_key"
}

consumer "libvirt_machine" {
  resources  = ["libvirt_domain"]
  references = ["cloudinit"]
  of         = ["libvirt_cloudinit_disk"]
  role       = "machine"
  source     = "terraform-provider-libvirt 0.8, website/docs/r/domain.html.markdown"
}
