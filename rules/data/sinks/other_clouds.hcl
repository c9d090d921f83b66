# Cloudbase-Init is assumed for Windows wherever the platform is not known to have an agent of its own.

sink "hetzner_server" {
  resources       = ["hcloud_server"]
  attributes      = ["user_data"]
  platform        = "Hetzner"
  gzip            = true
  leftover_base64 = "removed"
  limit           = { max = 32768 }
  windows_agent   = "cloudbase"
  readable        = true
  source          = "terraform-provider-hcloud, docs/resources/server.md; cloud-init commit 76652f3e0"
}

sink "hetzner_ssh_key" {
  resources  = ["hcloud_ssh_key"]
  attributes = ["public_key"]
  kind       = "ssh_key"
  platform   = "Hetzner"
  source     = "terraform-provider-hcloud, internal/sshkey"
}

sink "digitalocean_droplet" {
  resources       = ["digitalocean_droplet", "digitalocean_droplet_autoscale"]
  attributes      = ["user_data", "droplet_template.user_data"]
  platform        = "DigitalOcean"
  leftover_base64 = "kept"
  limit           = { max = 65536 }
  windows_agent   = "cloudbase"
  readable        = true
  source          = "digitalocean/openapi, droplet_create.yml; cloud-init pull request 6272"
}

sink "digitalocean_ssh_key" {
  resources  = ["digitalocean_ssh_key"]
  attributes = ["public_key"]
  kind       = "ssh_key"
  platform   = "DigitalOcean"
  source     = "terraform-provider-digitalocean 2.99.1, resource_ssh_key.go"
}

sink "oci_user_data" {
  resources       = ["oci_core_instance"]
  attributes      = ["metadata[\"user_data\"]"]
  platform        = "OCI"
  encoding        = "base64"
  gzip            = true
  leftover_base64 = "kept"
  limit           = { max = 32000 }
  windows_agent   = "cloudbase"
  readable        = true
  source          = "oci 2.195.0, LaunchInstanceDetails"
}

sink "oci_metadata_total" {
  like              = "oci_user_data"
  resources         = ["oci_core_instance"]
  attributes        = ["metadata"]
  kind              = "total"
  shares_limit_with = ["extended_metadata"]
}

sink "oci_pool_user_data" {
  like       = "oci_user_data"
  resources  = ["oci_core_instance_configuration", "oci_containerengine_node_pool"]
  attributes = ["instance_details.launch_details.metadata[\"user_data\"]", "instance_details.options.launch_details.metadata[\"user_data\"]", "node_metadata[\"user_data\"]"]
  source     = "terraform-provider-oci 8.3.0, its schema; oci 2.195.0, LaunchInstanceDetails"
}

sink "oci_ssh_keys" {
  resources  = ["oci_core_instance", "oci_core_instance_configuration", "oci_containerengine_node_pool"]
  attributes = ["metadata[\"ssh_authorized_keys\"]", "instance_details.launch_details.metadata[\"ssh_authorized_keys\"]", "instance_details.options.launch_details.metadata[\"ssh_authorized_keys\"]", "ssh_public_key"]
  kind       = "ssh_key"
  platform   = "OCI"
  source     = "terraform-provider-oci 8.3.0, its schema; oci 2.195.0, LaunchInstanceDetails"
}

sink "linode_user_data" {
  resources     = ["linode_instance"]
  attributes    = ["metadata.user_data"]
  platform      = "Linode"
  encoding      = "base64"
  gzip          = true
  limit         = { max = 65535, warn_above = 16384, unit = "decoded" }
  windows_agent = "cloudbase"
  readable      = true
  source        = "linode/cluster-api-provider-linode enforces 16,384; copies of the API reference say 65,535"
}

sink "linode_authorized_keys" {
  resources             = ["linode_instance"]
  attributes            = ["authorized_keys[*]"]
  kind                  = "ssh_key"
  platform              = "Linode"
  refuses_final_newline = true
  source                = "terraform-provider-linode, issue 19 and linode/instance/resource.go"
}

sink "linode_ssh_key" {
  resources  = ["linode_sshkey", "linode_instance_disk"]
  attributes = ["ssh_key", "authorized_keys[*]"]
  kind       = "ssh_key"
  platform   = "Linode"
  source     = "terraform-provider-linode, docs/resources"
}

sink "vultr_server" {
  resources       = ["vultr_instance", "vultr_bare_metal_server"]
  attributes      = ["user_data"]
  platform        = "Vultr"
  leftover_base64 = "kept"
  windows_agent   = "cloudbase"
  readable        = true
  source          = "terraform-provider-vultr, resource_vultr_instance.go, which always encodes"
}

sink "vultr_startup_script" {
  resources  = ["vultr_startup_script"]
  attributes = ["script"]
  platform   = "Vultr"
  encoding   = "base64"
  guest      = "script"
  source     = "terraform-provider-vultr, resource_vultr_startup_script.go"
}

sink "vultr_node_pool" {
  resources  = ["vultr_kubernetes_node_pools", "vultr_kubernetes"]
  attributes = ["user_data", "node_pools.user_data"]
  platform   = "Vultr"
  encoding   = "base64"
  source     = "terraform-provider-vultr, resource_vultr_kubernetes.go and resource_vultr_kubernetes_nodepools.go"
}

sink "vultr_ssh_key" {
  resources  = ["vultr_ssh_key"]
  attributes = ["ssh_key"]
  kind       = "ssh_key"
  platform   = "Vultr"
  source     = "terraform-provider-vultr, resource_vultr_ssh_key.go"
}

sink "scaleway_server" {
  resources       = ["scaleway_instance_server", "scaleway_baremetal_server"]
  attributes      = ["cloud_init", "user_data[\"cloud-init\"]"]
  platform        = "Scaleway"
  leftover_base64 = "kept"
  limit           = { max = 127998 }
  windows_agent   = "cloudbase"
  readable        = true
  source          = "terraform-provider-scaleway, instance/server.go and baremetal/server.go; inferred for the user_data map"
}

sink "scaleway_ssh_key" {
  resources  = ["scaleway_iam_ssh_key", "scaleway_account_ssh_key"]
  attributes = ["public_key"]
  kind       = "ssh_key"
  platform   = "Scaleway"
  source     = "terraform-provider-scaleway, iam/ssh_key.go"
}

sink "alibaba_instance" {
  resources  = ["alicloud_instance", "alicloud_ess_scaling_configuration"]
  attributes = ["user_data"]
  platform   = "Alibaba Cloud"
  encoding   = "auto"
  gzip       = true
  limit      = { max = 32768, unit = "decoded" }
  readable   = true
  source     = "alibabacloud-ecs20140526 7.11.8, RunInstances; terraform-provider-alicloud"
}

sink "alibaba_launch_template" {
  like       = "alibaba_instance"
  resources  = ["alicloud_ecs_launch_template"]
  attributes = ["user_data"]
  encoding   = "base64"
  source     = "alibabacloud-ecs20140526 7.11.8, CreateLaunchTemplate; terraform-provider-alicloud"
}

sink "tencent_user_data" {
  resources     = ["tencentcloud_instance"]
  attributes    = ["user_data"]
  platform      = "Tencent Cloud"
  encoding      = "base64"
  gzip          = true
  limit         = { max = 16384, warn_above = 12288, unit = "decoded" }
  windows_agent = "cloudbase"
  readable      = true
  source        = "tencentcloud-sdk-python-cvm 3.1.178 says 16 KB; terraform-provider-tencentcloud 1.83.25 measures that encoded"
}

sink "tencent_user_data_raw" {
  like             = "tencent_user_data"
  resources        = ["tencentcloud_instance"]
  attributes       = ["user_data_raw"]
  encoding         = "text"
  leftover_base64  = "kept"
  base64_attribute = "user_data"
}

sink "huawei_user_data" {
  resources     = ["huaweicloud_compute_instance", "huaweicloud_as_configuration"]
  attributes    = ["user_data", "instance_config.user_data"]
  platform      = "Huawei Cloud"
  encoding      = "auto"
  gzip          = true
  limit         = { max = 32768, unit = "decoded" }
  windows_agent = "cloudbase"
  source        = "huaweicloudsdkecs 3.1.219, PostPaidServer; terraform-provider-huaweicloud, docs/resources, which show both text and base64"
}

sink "ibm_instance" {
  resources     = ["ibm_is_instance"]
  attributes    = ["user_data"]
  platform      = "IBM Cloud"
  limit         = { max = 65536 }
  windows_agent = "cloudbase"
  readable      = true
  source        = "ibm-cloud-docs/vpc, vsi_is_provisioning_scripts.md"
}

sink "exoscale_instance" {
  resources     = ["exoscale_compute_instance", "exoscale_instance_pool"]
  attributes    = ["user_data"]
  platform      = "Exoscale"
  encoding      = "auto"
  gzip          = true
  limit         = { max = 32767, unit = "base64" }
  windows_agent = "cloudbase"
  readable      = true
  source        = "terraform-provider-exoscale, pkg/utils/utils.go and pkg/config/config.go"
}

sink "yandex_metadata" {
  resources  = ["yandex_compute_instance"]
  attributes = ["metadata[*]"]
  platform   = "Yandex Cloud"
  guest      = "data"
  limit      = { max = 262144 }
  readable   = true
  source     = "yandexcloud 0.414.0, compute/v1/instance_service"
}

sink "yandex_user_data" {
  like          = "yandex_metadata"
  resources     = ["yandex_compute_instance"]
  attributes    = ["metadata[\"user-data\"]"]
  guest         = "cloud_init"
  windows_agent = "cloudbase"
}

sink "yandex_metadata_total" {
  like       = "yandex_metadata"
  resources  = ["yandex_compute_instance"]
  attributes = ["metadata"]
  kind       = "total"
  limit      = { max = 524287 }
}

sink "outscale_vm" {
  resources  = ["outscale_vm"]
  attributes = ["user_data"]
  platform   = "Outscale"
  encoding   = "base64"
  limit      = { max = 512000, unit = "decoded" }
  readable   = true
  source     = "terraform-provider-outscale, docs/resources/vm.md; CreateVmsRequest in Outscale's SDKs says 500 KiB, read generously"
}

sink "github_ssh_key" {
  resources  = ["github_repository_deploy_key", "github_user_ssh_key"]
  attributes = ["key"]
  kind       = "ssh_key"
  platform   = "GitHub"
  source     = "terraform-provider-github, the deploy key and user SSH key resources"
}
