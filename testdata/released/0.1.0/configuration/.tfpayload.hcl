# Every setting that release 0.1.0 reads. The modules beside this file show the effect of each.

exclude    = ["./excluded/", "**/fixtures"]
near_limit = 0.5
var_files  = ["values/ci.tfvars"]

variables {
  from_block = "#!/bin/sh\necho from the block\n"
}

rule "template_bad_escape" {
  enabled = false
}

rule "payload_unrecognized" {
  enabled  = true
  severity = "notice"
}

rule "cloud_config_duplicate_key" {
  severity = "error"
}

rule "cloud_config_invalid" {
  severity = "warning"
}

rule "script_crlf" {}

# Where a sink applies

sink "paths" {
  resources  = ["acme_paths", "acme_more_paths"]
  attributes = ["value", "boot.script", "metadata[\"boot\"]", "scripts[*]", "pools.*.script"]
  encoding   = "base64"
}

sink "provider" {
  attributes = ["value"]
  providers  = ["acme"]
  encoding   = "base64"
}

sink "module" {
  attributes = ["value"]
  modules    = ["example/machine/acme"]
  versions   = ">=2.0.0, <3.0.0"
  encoding   = "base64"
}

sink "git_module" {
  like       = "ec2_launch_template"
  attributes = ["value"]
  modules    = ["git::https://git.example.com/worker.git"]
}

sink "object" {
  attributes = ["bootSecretRef"]
  api_groups = ["compute.example.com"]
  kinds      = ["Server"]
  encoding   = "base64"
}

sink "only_if" {
  resources  = ["acme_only_if"]
  attributes = ["value"]
  only_if    = { type = ["script", "hook"] }
  encoding   = "base64"
}

sink "needs_consumer" {
  resources      = ["proxmox_virtual_environment_file"]
  attributes     = ["value"]
  needs_consumer = true
  encoding       = "base64"
}

sink "json_key" {
  resources  = ["acme_json_key"]
  attributes = ["value"]
  json_key   = "script"
  encoding   = "base64"
}

# Limits

sink "written" {
  resources  = ["acme_written"]
  attributes = ["value"]
  kind       = "payload"
  platform   = "Acme Cloud"
  source     = "Acme's manual"
  limit      = { max = 100, unit = "written" }
  encoding   = "base64"
}

sink "decoded" {
  resources  = ["acme_decoded"]
  attributes = ["value"]
  limit      = { max = 100, unit = "decoded" }
  encoding   = "base64"
}

sink "encoded_by_provider" {
  resources  = ["acme_encoded_by_provider"]
  attributes = ["value"]
  limit      = { max = 100, unit = "base64" }
  encoding   = "text"
}

sink "doubtful" {
  resources  = ["acme_doubtful"]
  attributes = ["value"]
  limit      = { max = 1000, warn_above = 100 }
}

sink "total" {
  resources         = ["acme_total"]
  attributes        = ["value"]
  kind              = "total"
  limit             = { max = 100 }
  shares_limit_with = ["script"]
  reserved_keys     = ["internal"]
}

sink "gzip" {
  resources  = ["acme_gzip"]
  attributes = ["value"]
  gzip       = true
  encoding   = "base64"
  limit      = { max = 1000, unit = "decoded" }
}

# Encodings and guests

sink "auto" {
  resources       = ["acme_auto"]
  attributes      = ["value"]
  encoding        = "auto"
  leftover_base64 = "kept"
}

sink "cloud_init" {
  resources  = ["acme_cloud_init"]
  attributes = ["value"]
  guest      = "cloud_init"
  encoding   = "auto"
}

sink "windows" {
  resources  = ["acme_windows"]
  attributes = ["value"]
  guest      = "windows"
  encoding   = "auto"
}

sink "script" {
  resources  = ["acme_script"]
  attributes = ["value"]
  guest      = "script"
  encoding   = "auto"
}

sink "raw_script" {
  resources  = ["acme_raw_script"]
  attributes = ["value"]
  guest      = "raw_script"
  encoding   = "auto"
}

sink "fragment" {
  resources  = ["acme_fragment"]
  attributes = ["value"]
  guest      = "fragment"
  encoding   = "auto"
}

sink "data" {
  resources  = ["acme_data"]
  attributes = ["value"]
  guest      = "data"
  encoding   = "auto"
}

sink "leftover_unknown" {
  resources       = ["acme_leftover_unknown"]
  attributes      = ["value"]
  leftover_base64 = "unknown"
  encoding        = "base64"
}

sink "leftover_kept" {
  resources       = ["acme_leftover_kept"]
  attributes      = ["value"]
  leftover_base64 = "kept"
  encoding        = "base64"
}

sink "leftover_removed" {
  resources       = ["acme_leftover_removed"]
  attributes      = ["value"]
  leftover_base64 = "removed"
  encoding        = "base64"
}

sink "leftover_removed_recently" {
  resources       = ["acme_leftover_removed_recently"]
  attributes      = ["value"]
  leftover_base64 = "removed_recently"
  encoding        = "base64"
}

sink "wrapped_accepted" {
  resources      = ["acme_wrapped_accepted"]
  attributes     = ["value"]
  wrapped_base64 = "accepted"
  encoding       = "base64"
}

sink "wrapped_doubtful" {
  resources      = ["acme_wrapped_doubtful"]
  attributes     = ["value"]
  wrapped_base64 = "doubtful"
  encoding       = "base64"
}

sink "wrapped_refused" {
  resources      = ["acme_wrapped_refused"]
  attributes     = ["value"]
  wrapped_base64 = "refused"
  encoding       = "base64"
}

sink "encoding_key" {
  resources    = ["acme_encoding_key"]
  attributes   = ["metadata[\"boot\"]"]
  encoding_key = { name = "boot-encoding", base64 = ["b64"], gzip = ["gz+b64"] }
}

sink "discouraged" {
  resources             = ["acme_discouraged"]
  attributes            = ["value"]
  encoding              = "auto"
  base64_attribute      = "value_base64"
  base64_discouraged_in = ">=2.0.0"
}

sink "discouraged_later" {
  like                  = "discouraged"
  resources             = ["acme_discouraged_later"]
  attributes            = ["value"]
  base64_discouraged_in = ">=3.0.0"
}

# Settings that bring in other resources

sink "image" {
  resources       = ["aws_launch_template"]
  attributes      = ["value"]
  image_attribute = "own_image"
}

sink "appends_keys" {
  resources    = ["harvester_acme_machine"]
  attributes   = ["value"]
  appends_keys = true
  limit        = { max = 100 }
}

sink "harvester_keys" {
  resources  = ["harvester_acme_pool"]
  attributes = ["ssh_keys"]
  kind       = "harvester_keys"
}

# SSH keys

sink "key_types" {
  resources    = ["acme_key_types"]
  attributes   = ["value"]
  kind         = "ssh_key"
  key_types    = ["rsa", "ecdsa", "dsa"]
  min_rsa_bits = 2048
}

sink "ed25519_later" {
  resources  = ["acme_ed25519_later"]
  attributes = ["value"]
  kind       = "ssh_key"
  key_types  = ["ed25519"]
  ed25519_in = ">=3.0.0"
}

sink "ed25519_now" {
  like       = "ed25519_later"
  resources  = ["acme_ed25519_now"]
  attributes = ["value"]
  ed25519_in = ">=2.0.0"
}

sink "all_forms" {
  resources  = ["acme_all_forms"]
  attributes = ["value"]
  kind       = "ssh_key"
  key_forms  = ["pem", "rfc4716", "der"]
}

sink "no_forms" {
  resources  = ["acme_no_forms"]
  attributes = ["value"]
  kind       = "ssh_key"
  key_forms  = []
}

sink "user_prefix" {
  resources   = ["acme_user_prefix"]
  attributes  = ["value"]
  kind        = "ssh_key"
  user_prefix = true
}

sink "user_attribute" {
  resources      = ["acme_user_attribute"]
  attributes     = ["login.key"]
  kind           = "ssh_key"
  user_attribute = "user"
}

sink "final_newline" {
  resources             = ["acme_final_newline"]
  attributes            = ["value"]
  kind                  = "ssh_key"
  refuses_final_newline = true
}

# Certificates

sink "form_pem" {
  resources        = ["acme_form_pem"]
  attributes       = ["value"]
  kind             = "certificate"
  certificate_form = "pem"
}

sink "form_base64_pem" {
  resources        = ["acme_form_base64_pem"]
  attributes       = ["value"]
  kind             = "certificate"
  certificate_form = "base64_pem"
}

sink "form_pem_key" {
  resources        = ["acme_form_pem_key"]
  attributes       = ["value"]
  kind             = "certificate"
  certificate_form = "pem_key"
}

sink "form_base64" {
  resources        = ["acme_form_base64"]
  attributes       = ["value"]
  kind             = "certificate"
  certificate_form = "base64"
}

sink "chain" {
  resources        = ["acme_chain"]
  attributes       = ["value"]
  kind             = "certificate"
  max_certificates = 1
  refuses_crlf     = true
}

sink "sends_empty" {
  resources      = ["acme_sends_empty"]
  attributes     = ["value"]
  kind           = "certificate"
  sends_empty_in = ">=1.0.0, <3.0.0"
}

sink "sent_empty_once" {
  like           = "sends_empty"
  resources      = ["acme_sent_empty_once"]
  attributes     = ["value"]
  sends_empty_in = "<2.0.0"
}

# Odd combinations. Most settings of another kind are accepted and have no effect

sink "payload_with_others" {
  resources         = ["acme_payload_with_others"]
  attributes        = ["value"]
  encoding          = "base64"
  min_rsa_bits      = 4096
  key_types         = ["rsa"]
  key_forms         = ["pem"]
  user_prefix       = true
  user_attribute    = "user"
  ed25519_in        = ">=9.0.0"
  certificate_form  = "pem_key"
  max_certificates  = 0
  refuses_crlf      = true
  shares_limit_with = ["other"]
  reserved_keys     = ["internal"]
}

sink "key_with_others" {
  resources        = ["acme_key_with_others"]
  attributes       = ["value"]
  kind             = "ssh_key"
  guest            = "windows"
  gzip             = true
  leftover_base64  = "kept"
  wrapped_base64   = "refused"
  base64_attribute = "other"
  max_certificates = 0
  limit            = { max = 300 }
}

sink "certificate_with_others" {
  resources    = ["acme_certificate_with_others"]
  attributes   = ["value"]
  kind         = "certificate"
  guest        = "script"
  min_rsa_bits = 8192
  user_prefix  = true
  limit        = { max = 500 }
}

sink "key_like_payload" {
  like       = "ec2_launch_template"
  resources  = ["acme_key_like_payload"]
  attributes = ["value"]
  kind       = "ssh_key"
}

sink "payload_like_key" {
  like       = "azure_ssh_key"
  resources  = ["acme_payload_like_key"]
  attributes = ["value"]
  kind       = "payload"
  encoding   = "base64"
}

sink "certificate_like_payload" {
  like       = "gce_metadata"
  resources  = ["acme_certificate_like_payload"]
  attributes = ["value"]
  kind       = "certificate"
}

sink "total_like_payload" {
  like       = "written"
  resources  = ["acme_total_like_payload"]
  attributes = ["value"]
  kind       = "total"
}

sink "payload_again" {
  like       = "key_like_payload"
  resources  = ["acme_payload_again"]
  attributes = ["value"]
  kind       = "payload"
}

sink "placement_is_not_copied" {
  like       = "only_if"
  resources  = ["acme_placement_is_not_copied"]
  attributes = ["value"]
}

sink "limit_removed" {
  like       = "written"
  resources  = ["acme_limit_removed"]
  attributes = ["value"]
  limit      = null
  platform   = null
}

sink "nulls" {
  resources             = ["acme_nulls"]
  attributes            = ["value"]
  encoding              = "base64"
  versions              = null
  json_key              = null
  platform              = null
  encoding_key          = null
  base64_attribute      = null
  base64_discouraged_in = null
  image_attribute       = null
  ed25519_in            = null
  user_attribute        = null
  max_certificates      = null
  sends_empty_in        = null
  limit                 = { max = 100, warn_above = null }
}

sink "empty_lists" {
  resources      = ["acme_empty_lists"]
  attributes     = ["value"]
  encoding       = "base64"
  providers      = []
  modules        = []
  api_groups     = []
  kinds          = []
  only_if        = {}
  key_types      = []
  reserved_keys  = []
  needs_consumer = false
}

sink "resource_and_module" {
  resources  = ["acme_resource_and_module"]
  attributes = ["value"]
  encoding   = "base64"
  providers  = ["other"]
  modules    = ["example/other/acme"]
  versions   = ">=5.0.0"
}

sink "payload_without_newline" {
  resources             = ["acme_payload_without_newline"]
  attributes            = ["value"]
  refuses_final_newline = true
}

sink "payload_sent_empty" {
  resources      = ["acme_payload_sent_empty"]
  attributes     = ["value"]
  sends_empty_in = "<3.0.0"
}

sink "key_in_json" {
  resources  = ["acme_key_in_json"]
  attributes = ["value"]
  kind       = "ssh_key"
  json_key   = "key"
}
