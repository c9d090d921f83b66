sink "harvester_user_data" {
  resources     = ["harvester_virtualmachine"]
  attributes    = ["cloudinit.user_data"]
  platform      = "Harvester"
  appends_keys  = true
  limit         = { max = 2048 }
  windows_agent = "cloudbase"
  source        = "KubeVirt, vmi-create-admitter.go; terraform-provider-harvester, resource_virtualmachine_constructor.go"
}

sink "harvester_user_data_base64" {
  like         = "harvester_user_data"
  resources    = ["harvester_virtualmachine"]
  attributes   = ["cloudinit.user_data_base64"]
  encoding     = "base64"
  appends_keys = false
  limit        = { max = 2048, unit = "decoded" }
}

sink "harvester_network_data" {
  like         = "harvester_user_data"
  resources    = ["harvester_virtualmachine"]
  attributes   = ["cloudinit.network_data"]
  guest        = "data"
  network_config = true
  appends_keys = false
}

sink "harvester_network_data_base64" {
  like       = "harvester_user_data_base64"
  resources  = ["harvester_virtualmachine"]
  attributes = ["cloudinit.network_data_base64"]
  guest      = "data"
  network_config = true
}

sink "harvester_secret" {
  resources     = ["harvester_cloudinit_secret"]
  attributes    = ["user_data"]
  platform      = "Harvester"
  limit         = { max = 1048576, unit = "decoded" }
  windows_agent = "cloudbase"
  source        = "terraform-provider-harvester; MaxSecretSize in k8s.io/api/core/v1"
}

sink "harvester_secret_base64" {
  like       = "harvester_secret"
  resources  = ["harvester_cloudinit_secret"]
  attributes = ["user_data_base64"]
  encoding   = "base64"
}

sink "harvester_secret_network" {
  like       = "harvester_secret"
  resources  = ["harvester_cloudinit_secret"]
  attributes = ["network_data"]
  guest      = "data"
  network_config = true
}

sink "harvester_secret_network_base64" {
  like       = "harvester_secret_base64"
  resources  = ["harvester_cloudinit_secret"]
  attributes = ["network_data_base64"]
  guest      = "data"
  network_config = true
}

sink "harvester_ssh_key" {
  resources  = ["harvester_ssh_key"]
  attributes = ["public_key"]
  kind       = "ssh_key"
  platform   = "Harvester"
  source     = "harvester/harvester, pkg/webhook/resources/keypair/validator.go"
}

sink "harvester_ssh_keys" {
  resources  = ["harvester_virtualmachine"]
  attributes = ["ssh_keys"]
  kind       = "harvester_keys"
  platform   = "Harvester"
  source     = "terraform-provider-harvester, resource_virtualmachine_validator.go, at each tag from 0.2.9 on"
}
