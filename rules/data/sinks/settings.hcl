# Settings that carry no payload, and decide whether a payload or a key is delivered.

sink "azure_key_user" {
  resources   = ["azurerm_linux_virtual_machine", "azurerm_linux_virtual_machine_scale_set"]
  attributes  = ["admin_ssh_key.username"]
  kind        = "setting"
  platform    = "Azure"
  requirement = "key_user_is_admin"
  beside      = ["admin_username"]
  source      = "Azure's error for a key's path, \"currently limited to its default value\"; azure-cli, --ssh-dest-key-path"
}

sink "azure_orchestrated_key_user" {
  like       = "azure_key_user"
  resources  = ["azurerm_orchestrated_virtual_machine_scale_set"]
  attributes = ["os_profile.linux_configuration.admin_ssh_key.username"]
  beside     = ["os_profile.linux_configuration.admin_username"]
}

sink "azure_legacy_key_path" {
  like        = "azure_key_user"
  resources   = ["azurerm_virtual_machine", "azurerm_virtual_machine_scale_set"]
  attributes  = ["os_profile_linux_config.ssh_keys.path"]
  requirement = "key_path_is_admins"
  beside      = ["os_profile.admin_username"]
}

sink "aks_custom_ca_list" {
  resources   = ["azurerm_kubernetes_cluster"]
  attributes  = ["custom_ca_trust_certificates_base64"]
  kind        = "setting"
  platform    = "AKS"
  requirement = "at_most_ten_certificates"
  source      = "terraform-provider-azurerm, kubernetes_cluster_resource.go"
}

sink "azure_extension_system" {
  resources   = ["azurerm_virtual_machine_extension", "azurerm_virtual_machine_scale_set_extension", "azurerm_linux_virtual_machine_scale_set", "azurerm_windows_virtual_machine_scale_set", "azurerm_orchestrated_virtual_machine_scale_set", "azurerm_virtual_machine_scale_set"]
  attributes  = ["type", "extension.type"]
  kind        = "setting"
  platform    = "Azure"
  requirement = "extension_suits_system"
  beside      = ["publisher"]
  source      = "Azure documentation, virtual-machines/extensions"
}

sink "azure_custom_script_settings" {
  resources   = ["azurerm_virtual_machine_extension", "azurerm_virtual_machine_scale_set_extension", "azurerm_linux_virtual_machine_scale_set", "azurerm_orchestrated_virtual_machine_scale_set", "azurerm_virtual_machine_scale_set"]
  attributes  = ["publisher", "extension.publisher"]
  only_if     = { type = ["CustomScript"], publisher = ["Microsoft.Azure.Extensions"] }
  kind        = "setting"
  platform    = "the CustomScript extension"
  requirement = "one_command_or_script"
  beside      = ["settings", "protected_settings"]
  source      = "Azure/custom-script-extension-linux, main/handlersettings.go"
}

sink "azure_custom_script_files" {
  resources   = ["azurerm_virtual_machine_extension", "azurerm_virtual_machine_scale_set_extension", "azurerm_linux_virtual_machine_scale_set", "azurerm_windows_virtual_machine_scale_set", "azurerm_orchestrated_virtual_machine_scale_set", "azurerm_virtual_machine_scale_set"]
  attributes  = ["type_handler_version", "extension.type_handler_version"]
  only_if     = { type = ["CustomScript", "CustomScriptExtension"] }
  kind        = "setting"
  platform    = "the CustomScript extension"
  requirement = "file_uris_are_a_list"
  beside      = ["settings", "protected_settings"]
  source      = "Azure/custom-script-extension-linux, main/schema.go; hashicorp/terraform issue 12040"
}

sink "gce_two_startup_scripts" {
  resources   = ["google_compute_instance", "google_compute_instance_from_template", "google_compute_instance_template", "google_compute_region_instance_template"]
  attributes  = ["metadata_startup_script"]
  kind        = "setting"
  platform    = "Compute Engine"
  requirement = "one_startup_script"
  beside      = ["metadata[\"startup-script\"]"]
  source      = "terraform-provider-google, services/compute/metadata.go"
}

sink "gce_metadata_keys" {
  resources   = ["google_compute_instance", "google_compute_instance_from_template", "google_compute_instance_template", "google_compute_region_instance_template"]
  attributes  = ["metadata[\"user_data\"]", "metadata[\"userdata\"]", "metadata[\"startup_script\"]"]
  kind        = "setting"
  platform    = "Compute Engine"
  requirement = "metadata_keys_are_read"
  beside      = ["metadata[\"user-data\"]", "metadata[\"startup-script\"]", "metadata_startup_script"]
  source      = "cloud-init, sources/DataSourceGCE.py; terraform-provider-google issue 1816"
}

sink "oci_metadata_keys" {
  like       = "gce_metadata_keys"
  resources  = ["oci_core_instance"]
  attributes = ["metadata[\"user-data\"]", "metadata[\"userdata\"]"]
  platform   = "OCI"
  beside     = ["metadata[\"user_data\"]"]
  source     = "cloud-init, sources/DataSourceOracle.py"
}

sink "proxmox_cloud_init_drive" {
  resources   = ["proxmox_vm_qemu"]
  attributes  = ["cicustom", "ciuser", "sshkeys", "cipassword", "ipconfig0"]
  kind        = "setting"
  platform    = "Proxmox"
  requirement = "cloud_init_drive"
  source      = "Telmate/terraform-provider-proxmox, commit 50608ca and issue 1189"
}

sink "proxmox_custom_files" {
  resources   = ["proxmox_vm_qemu"]
  attributes  = ["cicustom"]
  kind        = "setting"
  platform    = "Proxmox"
  requirement = "custom_files_are_named"
  source      = "Proxmox's qemu-server, PVE/QemuServer/Cloudinit.pm"
}

sink "proxmox_generated_user_data" {
  resources   = ["proxmox_vm_qemu"]
  attributes  = ["ciuser", "sshkeys", "cipassword"]
  kind        = "setting"
  platform    = "Proxmox"
  requirement = "no_custom_user_data"
  beside      = ["cicustom"]
  source      = "Proxmox's qemu-server, PVE/QemuServer/Cloudinit.pm"
}

sink "proxmox_user_account" {
  like       = "proxmox_generated_user_data"
  resources  = ["proxmox_virtual_environment_vm"]
  attributes = ["initialization.user_account.username", "initialization.user_account.keys", "initialization.user_account.password"]
  beside     = ["initialization.user_data_file_id"]
  source     = "bpg/terraform-provider-proxmox, docs/resources/virtual_environment_vm.md"
}
