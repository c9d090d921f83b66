resource "acme_paths" "attribute" {
  value = "#!/bin/sh\nsystemctl start agent\n"
}

resource "acme_more_paths" "other_type" {
  value = "#!/bin/sh\nsystemctl start agent\n"
}

resource "acme_paths" "other_attribute" {
  other = "#!/bin/sh\nsystemctl start agent\n"
}

resource "acme_paths" "block" {
  boot {
    script = "#!/bin/sh\nsystemctl start agent\n"
  }
}

resource "acme_paths" "key" {
  metadata = {
    boot  = "#!/bin/sh\nsystemctl start agent\n"
    other = "#!/bin/sh\nsystemctl start agent\n"
  }
}

resource "acme_paths" "every" {
  scripts = [
    base64encode("#!/bin/sh\nsystemctl start agent\n"),
    "#!/bin/sh\nsystemctl start agent\n",
  ]
}

resource "acme_paths" "entries" {
  pools = {
    a = { script = "#!/bin/sh\nsystemctl start agent\n" }
  }
}

provider "acme" {
  value = "#!/bin/sh\nsystemctl start agent\n"
}

module "in_range" {
  source  = "example/machine/acme"
  version = "2.1.0"
  value   = "#!/bin/sh\nsystemctl start agent\n"
}

module "out_of_range" {
  source  = "example/machine/acme"
  version = "1.0.0"
  value   = "#!/bin/sh\nsystemctl start agent\n"
}

module "git" {
  source = "git::https://git.example.com/worker.git?ref=v2"
  value  = "#!/bin/sh\nsystemctl start agent\n"
}

resource "acme_only_if" "selected" {
  type  = "hook"
  value = "#!/bin/sh\nsystemctl start agent\n"
}

resource "acme_only_if" "not_selected" {
  type  = "note"
  value = "#!/bin/sh\nsystemctl start agent\n"
}

resource "proxmox_virtual_environment_file" "used" {
  value = "#!/bin/sh\nsystemctl start agent\n"
}

resource "proxmox_virtual_environment_file" "unused" {
  value = "#!/bin/sh\nsystemctl start agent\n"
}

resource "proxmox_virtual_environment_vm" "user" {
  initialization {
    user_data_file_id = proxmox_virtual_environment_file.used.id
  }
}

resource "acme_json_key" "plain" {
  value = jsonencode({ script = "#!/bin/sh\nsystemctl start agent\n" })
}

resource "acme_json_key" "encoded" {
  value = jsonencode({ script = base64encode("#!/bin/sh\nsystemctl start agent\n") })
}
