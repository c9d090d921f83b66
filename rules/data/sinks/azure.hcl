sink "azure_custom_data" {
  resources       = ["azurerm_linux_virtual_machine", "azurerm_linux_virtual_machine_scale_set", "azurerm_orchestrated_virtual_machine_scale_set"]
  attributes      = ["custom_data", "os_profile.custom_data"]
  platform        = "Azure"
  encoding        = "base64"
  gzip            = true
  leftover_base64 = "kept"
  wrapped_base64  = "doubtful"
  limit           = { max = 87380, unit = "base64" }
  windows_agent   = "none"
  refuses_empty   = true
  source          = "azure-mgmt-compute 39.1.0, OSProfile; terraform-provider-azurerm, internal/services/compute; Azure documentation, virtual-machines/custom-data"
}

sink "azure_windows_custom_data" {
  like          = "azure_custom_data"
  resources     = ["azurerm_windows_virtual_machine", "azurerm_windows_virtual_machine_scale_set"]
  attributes    = ["custom_data"]
  guest         = "windows"
  refuses_empty = true
}

sink "azure_legacy_custom_data" {
  like       = "azure_custom_data"
  resources  = ["azurerm_virtual_machine", "azurerm_virtual_machine_scale_set"]
  attributes = ["os_profile.custom_data"]
  encoding   = "auto"
  limit      = { max = 65535, unit = "decoded" }
  source     = "azure-mgmt-compute 39.1.0, OSProfile; terraform-provider-azurerm, internal/services/legacy"
}

sink "azure_user_data" {
  like          = "azure_custom_data"
  resources     = ["azurerm_linux_virtual_machine", "azurerm_linux_virtual_machine_scale_set", "azurerm_orchestrated_virtual_machine_scale_set"]
  attributes    = ["user_data", "user_data_base64"]
  limit         = { max = 65536, unit = "decoded" }
  displaced_by  = ["custom_data", "os_profile.custom_data"]
  readable      = true
  refuses_empty = true
  source        = "Azure documentation, virtual-machines/user-data: 64 KB, read in the most generous way; cloud-init, sources/DataSourceAzure.py"
}

sink "azure_windows_user_data" {
  like          = "azure_user_data"
  resources     = ["azurerm_windows_virtual_machine", "azurerm_windows_virtual_machine_scale_set"]
  attributes    = ["user_data"]
  guest         = "windows"
  refuses_empty = true
}

sink "azure_custom_script" {
  resources           = ["azurerm_virtual_machine_extension", "azurerm_virtual_machine_scale_set_extension"]
  attributes          = ["settings", "protected_settings"]
  only_if             = { type = ["CustomScript"] }
  json_key            = "script"
  platform            = "the CustomScript extension"
  encoding            = "base64"
  guest               = "script"
  gzip                = true
  leftover_base64     = "kept"
  limit               = { max = 262144, unit = "base64" }
  readable            = true
  protected_attribute = "protected_settings"
  source              = "Azure/custom-script-extension-linux 2.1.19, main/cmds.go and main/files.go"
}

sink "azure_scale_set_custom_script" {
  like       = "azure_custom_script"
  resources  = ["azurerm_linux_virtual_machine_scale_set", "azurerm_orchestrated_virtual_machine_scale_set", "azurerm_virtual_machine_scale_set"]
  attributes = ["extension.settings", "extension.protected_settings"]
  only_if    = { type = ["CustomScript"] }
}

sink "azure_linux_command" {
  resources           = ["azurerm_virtual_machine_extension", "azurerm_virtual_machine_scale_set_extension"]
  attributes          = ["settings", "protected_settings"]
  only_if             = { type = ["CustomScript"] }
  json_key            = "commandToExecute"
  platform            = "the CustomScript extension"
  guest               = "script"
  shell               = "sh"
  readable            = true
  protected_attribute = "protected_settings"
  source              = "Azure/custom-script-extension-linux 2.1.19, main/exec.go"
}

sink "azure_scale_set_linux_command" {
  like       = "azure_linux_command"
  resources  = ["azurerm_linux_virtual_machine_scale_set", "azurerm_orchestrated_virtual_machine_scale_set", "azurerm_virtual_machine_scale_set"]
  attributes = ["extension.settings", "extension.protected_settings"]
  only_if    = { type = ["CustomScript"] }
}

sink "azure_windows_command" {
  resources           = ["azurerm_virtual_machine_extension", "azurerm_virtual_machine_scale_set_extension"]
  attributes          = ["settings", "protected_settings"]
  only_if             = { type = ["CustomScriptExtension"] }
  json_key            = "commandToExecute"
  platform            = "the Custom Script Extension for Windows"
  guest               = "windows"
  windows_script      = "command_line"
  readable            = true
  protected_attribute = "protected_settings"
  source              = "Azure documentation, virtual-machines/extensions/custom-script-windows"
}

sink "azure_scale_set_windows_command" {
  like       = "azure_windows_command"
  resources  = ["azurerm_windows_virtual_machine_scale_set", "azurerm_orchestrated_virtual_machine_scale_set", "azurerm_virtual_machine_scale_set"]
  attributes = ["extension.settings", "extension.protected_settings"]
  only_if    = { type = ["CustomScriptExtension"] }
}

sink "azure_run_command" {
  resources        = ["azurerm_virtual_machine_run_command"]
  attributes       = ["source.script"]
  platform         = "Azure"
  guest            = "data"
  refuses_empty    = true
  instead_of_empty = "Give it a command, or leave out the resource"
  source           = "terraform-provider-azurerm 4.74.0, its schema. The script is shell or PowerShell, as the machine decides"
}

sink "azure_ssh_key" {
  resources           = ["azurerm_linux_virtual_machine", "azurerm_linux_virtual_machine_scale_set", "azurerm_orchestrated_virtual_machine_scale_set", "azurerm_ssh_public_key"]
  attributes          = ["admin_ssh_key.public_key", "os_profile.linux_configuration.admin_ssh_key.public_key", "public_key"]
  kind                = "ssh_key"
  platform            = "Azure"
  key_types           = ["rsa", "ed25519"]
  ed25519_in          = ">=4.1.0"
  min_rsa_bits        = 2048
  user_attribute      = "username"
  refuses_key_options = true
  refuses_empty       = true
  instead_of_empty    = "Supply a key, or leave out the block that holds it"
  source              = "terraform-provider-azurerm, internal/services/compute/validate/ssh_key.go"
}

sink "azure_unchecked_ssh_key" {
  resources      = ["azurerm_kubernetes_cluster", "azurerm_virtual_machine", "azurerm_virtual_machine_scale_set"]
  attributes     = ["linux_profile.ssh_key.key_data", "os_profile_linux_config.ssh_keys.key_data"]
  kind           = "ssh_key"
  platform       = "Azure"
  key_forms      = ["pem", "rfc4716", "der"]
  user_attribute = "path"
  source         = "terraform-provider-azurerm 4.74.0 checks nothing, and no source lists the accepted forms"
}

sink "azure_service_ssh_key" {
  like       = "azure_unchecked_ssh_key"
  resources  = ["azurerm_dev_test_linux_virtual_machine", "azurerm_machine_learning_compute_instance", "azurerm_oracle_cloud_vm_cluster"]
  attributes = ["ssh_key", "ssh.public_key", "ssh_public_keys[*]"]
  source     = "terraform-provider-azurerm 4.74.0, its schema"
}

sink "hdinsight_ssh_key" {
  like       = "azure_service_ssh_key"
  resources  = ["azurerm_hdinsight_hadoop_cluster", "azurerm_hdinsight_hbase_cluster", "azurerm_hdinsight_interactive_query_cluster", "azurerm_hdinsight_kafka_cluster", "azurerm_hdinsight_spark_cluster"]
  attributes = ["roles.head_node.ssh_keys[*]", "roles.worker_node.ssh_keys[*]", "roles.zookeeper_node.ssh_keys[*]", "roles.kafka_management_node.ssh_keys[*]"]
}

sink "aks_trusted_ca" {
  resources        = ["azurerm_kubernetes_cluster"]
  attributes       = ["http_proxy_config.trusted_ca"]
  kind             = "certificate"
  platform         = "AKS"
  certificate_form = "base64_pem"
  max_certificates = 20
  sends_empty_in   = ">=2.89.0, <3.13.0"
  source           = "Azure documentation, aks/http-proxy; terraform-provider-azurerm commit 1a45adcfdb"
}

sink "aks_custom_ca" {
  resources        = ["azurerm_kubernetes_cluster"]
  attributes       = ["custom_ca_trust_certificates_base64[*]"]
  kind             = "certificate"
  platform         = "AKS"
  certificate_form = "base64_pem"
  refuses_crlf     = true
  source           = "Azure documentation, aks/custom-certificate-authority"
}

sink "azure_certificate_bundle" {
  resources        = ["azurerm_key_vault_certificate", "azurerm_app_service_certificate"]
  attributes       = ["certificate.contents", "pfx_blob"]
  kind             = "certificate"
  platform         = "Azure"
  certificate_form = "base64"
  refuses_empty    = true
  instead_of_empty = "Supply the certificate"
  source           = "terraform-provider-azurerm, website/docs/r"
}
