sink "gce_metadata" {
  resources  = ["google_compute_instance", "google_compute_instance_from_template", "google_compute_instance_template", "google_compute_region_instance_template", "google_compute_project_metadata"]
  attributes = ["metadata[*]"]
  platform   = "Compute Engine"
  guest      = "data"
  limit      = { max = 262144 }
  readable   = true
  source     = "google-cloud-compute 1.59.0, Items and Metadata"
}

sink "gce_user_data" {
  like            = "gce_metadata"
  resources       = ["google_compute_instance", "google_compute_instance_from_template", "google_compute_instance_template", "google_compute_region_instance_template", "google_compute_project_metadata"]
  attributes      = ["metadata[\"user-data\"]"]
  guest           = "cloud_init"
  gzip            = true
  leftover_base64 = "kept"
  encoding_key    = { name = "user-data-encoding", base64 = ["base64"] }
  source          = "google-cloud-compute 1.59.0, Items; cloud-init, sources/DataSourceGCE.py"
}

sink "gce_script" {
  like            = "gce_metadata"
  resources       = ["google_compute_instance", "google_compute_instance_from_template", "google_compute_instance_template", "google_compute_region_instance_template", "google_compute_project_metadata"]
  attributes      = ["metadata_startup_script", "metadata[\"startup-script\"]", "metadata[\"shutdown-script\"]"]
  guest           = "raw_script"
  leftover_base64 = "kept"
  source          = "google-cloud-compute 1.59.0, Items; terraform-provider-google, services/compute/metadata.go"
}

sink "gce_windows_script" {
  like           = "gce_metadata"
  resources      = ["google_compute_instance", "google_compute_instance_from_template", "google_compute_instance_template", "google_compute_region_instance_template", "google_compute_project_metadata"]
  attributes     = ["metadata[\"windows-startup-script-ps1\"]", "metadata[\"windows-shutdown-script-ps1\"]", "metadata[\"sysprep-specialize-script-ps1\"]"]
  guest          = "windows"
  windows_script = "powershell"
  source         = "google-cloud-compute 1.59.0, Items; GoogleCloudPlatform/guest-agent, google_metadata_script_runner/main.go"
}

sink "gce_batch_script" {
  like           = "gce_windows_script"
  resources      = ["google_compute_instance", "google_compute_instance_from_template", "google_compute_instance_template", "google_compute_region_instance_template", "google_compute_project_metadata"]
  attributes     = ["metadata[\"windows-startup-script-cmd\"]", "metadata[\"windows-shutdown-script-cmd\"]", "metadata[\"sysprep-specialize-script-cmd\"]", "metadata[\"windows-startup-script-bat\"]", "metadata[\"windows-shutdown-script-bat\"]", "metadata[\"sysprep-specialize-script-bat\"]"]
  windows_script = "batch"
}

sink "gce_ssh_keys" {
  like        = "gce_metadata"
  resources   = ["google_compute_instance", "google_compute_instance_from_template", "google_compute_instance_template", "google_compute_region_instance_template", "google_compute_project_metadata"]
  attributes  = ["metadata[\"ssh-keys\"]"]
  kind        = "ssh_key"
  user_prefix = true
  source      = "GoogleCloudPlatform/guest-agent 20260724.00; google-cloud-compute 1.59.0, Items"
}

sink "gce_metadata_total" {
  like              = "gce_metadata"
  resources         = ["google_compute_instance", "google_compute_instance_from_template", "google_compute_instance_template", "google_compute_region_instance_template", "google_compute_project_metadata"]
  attributes        = ["metadata"]
  kind              = "total"
  shares_limit_with = ["metadata_startup_script"]
  limit             = { max = 524287 }
}

sink "gce_metadata_item" {
  like       = "gce_metadata"
  resources  = ["google_compute_project_metadata_item"]
  attributes = ["value"]
}

sink "gce_ssh_keys_item" {
  like       = "gce_ssh_keys"
  resources  = ["google_compute_project_metadata_item"]
  attributes = ["value"]
  only_if    = { key = ["ssh-keys"] }
}

sink "gce_script_item" {
  like       = "gce_script"
  resources  = ["google_compute_project_metadata_item"]
  attributes = ["value"]
  only_if    = { key = ["startup-script", "shutdown-script"] }
}

sink "gce_group_metadata" {
  like       = "gce_metadata"
  resources  = ["google_compute_instance_group_manager", "google_compute_region_instance_group_manager", "google_compute_per_instance_config", "google_compute_region_per_instance_config"]
  attributes = ["all_instances_config.metadata[*]", "preserved_state.metadata[*]"]
  source     = "inferred from the limit for instances in google-cloud-compute 1.59.0"
}

sink "gce_service_metadata" {
  like       = "gce_metadata"
  resources  = ["google_dataproc_cluster", "google_workbench_instance", "google_notebooks_instance"]
  attributes = ["cluster_config.gce_cluster_config.metadata[*]", "gce_setup.metadata[*]", "metadata[*]"]
  source     = "terraform-provider-google 7.33.0, its schema; the limit is that of the instances that they make"
}

sink "gce_service_script" {
  like       = "gce_script"
  resources  = ["google_dataproc_cluster", "google_workbench_instance", "google_notebooks_instance"]
  attributes = ["cluster_config.gce_cluster_config.metadata[\"startup-script\"]", "gce_setup.metadata[\"startup-script\"]", "metadata[\"startup-script\"]"]
  source     = "terraform-provider-google 7.33.0, its schema; the limit is that of the instances that they make"
}

sink "gce_service_ssh_keys" {
  like       = "gce_ssh_keys"
  resources  = ["google_dataproc_cluster", "google_workbench_instance", "google_notebooks_instance"]
  attributes = ["cluster_config.gce_cluster_config.metadata[\"ssh-keys\"]", "gce_setup.metadata[\"ssh-keys\"]", "metadata[\"ssh-keys\"]"]
  source     = "terraform-provider-google 7.33.0, its schema; the limit is that of the instances that they make"
}

sink "gke_metadata" {
  resources  = ["google_container_cluster", "google_container_node_pool"]
  attributes = ["node_config.metadata[*]", "node_pool.node_config.metadata[*]"]
  platform   = "GKE"
  guest      = "data"
  limit      = { max = 262144, warn_above = 32768 }
  readable   = true
  source     = "google-cloud-container 2.67.0, NodeConfig, says 32 KB, which Compute Engine has since raised"
}

sink "gke_metadata_total" {
  like       = "gke_metadata"
  resources  = ["google_container_cluster", "google_container_node_pool"]
  attributes = ["node_config.metadata", "node_pool.node_config.metadata"]
  kind       = "total"
  limit      = { max = 524287 }
  reserved_keys = [
    "cluster-location", "cluster-name", "cluster-uid", "common-psm1", "configure-sh", "containerd-configure-sh",
    "disable-address-manager", "enable-os-login", "gci-ensure-gke-docker", "gci-metrics-enabled",
    "gci-update-strategy", "install-ssh-psm1", "instance-template", "k8s-node-setup-psm1", "kube-env",
    "startup-script", "user-data", "user-profile-psm1", "windows-startup-script-ps1",
  ]
  instead_of_reserved_keys = "a DaemonSet can set up the nodes"
  source                   = "google-cloud-container 2.67.0, NodeConfig"
}

sink "gce_ssl_certificate" {
  resources  = ["google_compute_ssl_certificate", "google_compute_region_ssl_certificate"]
  attributes = ["certificate"]
  kind       = "certificate"
  platform   = "Compute Engine"
  source     = "terraform-provider-google 7.33.0, its schema"
}

sink "gce_ssl_private_key" {
  like             = "gce_ssl_certificate"
  resources        = ["google_compute_ssl_certificate", "google_compute_region_ssl_certificate"]
  attributes       = ["private_key"]
  certificate_form = "pem_key"
}

sink "certificate_manager_certificate" {
  resources  = ["google_certificate_manager_certificate", "google_certificate_manager_trust_config"]
  attributes = ["self_managed.pem_certificate", "self_managed.certificate_pem", "trust_stores.trust_anchors.pem_certificate", "trust_stores.intermediate_cas.pem_certificate", "allowlisted_certificates.pem_certificate"]
  kind       = "certificate"
  platform   = "Certificate Manager"
  source     = "terraform-provider-google 7.33.0, its schema"
}

sink "certificate_manager_private_key" {
  like             = "certificate_manager_certificate"
  resources        = ["google_certificate_manager_certificate"]
  attributes       = ["self_managed.pem_private_key", "self_managed.private_key_pem"]
  certificate_form = "pem_key"
}
