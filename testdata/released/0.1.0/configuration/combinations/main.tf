terraform {
  required_providers {
    acme = { source = "example/acme", version = "2.0.0" }
  }
}

resource "acme_payload_with_others" "plain" {
  value = "#!/bin/sh\nsystemctl start agent\n"
}

resource "acme_payload_with_others" "encoded" {
  value = base64encode("#!/bin/sh\nsystemctl start agent\n")
}

resource "acme_key_with_others" "path" {
  value = "~/.ssh/id_ed25519.pub"
}

resource "acme_key_with_others" "long" {
  value = file("${path.module}/../keys/rsa.pub")
}

resource "acme_key_with_others" "short" {
  value = file("${path.module}/../keys/ed25519.pub")
}

resource "acme_certificate_with_others" "long" {
  value = file("${path.module}/../keys/ca.pem")
}

resource "acme_key_like_payload" "path" {
  value = "~/.ssh/id_ed25519.pub"
}

resource "acme_key_like_payload" "key" {
  value = file("${path.module}/../keys/ed25519.pub")
}

resource "acme_payload_like_key" "plain" {
  value = "#!/bin/sh\nsystemctl start agent\n"
}

resource "acme_payload_like_key" "encoded" {
  value = base64encode("#!/bin/sh\nsystemctl start agent\n")
}

resource "acme_certificate_like_payload" "path" {
  value = "certs/ca.pem"
}

resource "acme_certificate_like_payload" "pem" {
  value = file("${path.module}/../keys/ca.pem")
}

resource "acme_total_like_payload" "over" {
  value = { a = format("#!/bin/sh%51s", ""), b = format("#!/bin/sh%51s", "") }
}

resource "acme_payload_again" "plain" {
  value = "#!/bin/sh\nsystemctl start agent\n"
}

resource "acme_placement_is_not_copied" "any_type" {
  type  = "note"
  value = "#!/bin/sh\nsystemctl start agent\n"
}

resource "acme_limit_removed" "long" {
  value = base64encode(format("#!/bin/sh%491s", ""))
}

resource "acme_limit_removed" "plain" {
  value = "#!/bin/sh\nsystemctl start agent\n"
}

resource "acme_nulls" "plain" {
  value = "#!/bin/sh\nsystemctl start agent\n"
}

resource "acme_empty_lists" "plain" {
  value = "#!/bin/sh\nsystemctl start agent\n"
}

resource "acme_resource_and_module" "plain" {
  value = "#!/bin/sh\nsystemctl start agent\n"
}

resource "acme_payload_without_newline" "newline" {
  value = "#!/bin/sh\nsystemctl start agent\n"
}

resource "acme_payload_sent_empty" "not_set" {
  value = null
}

resource "acme_key_in_json" "path" {
  value = jsonencode({ key = "~/.ssh/id_ed25519.pub" })
}

resource "acme_key_in_json" "key" {
  value = jsonencode({ key = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIGGL51cXUsqDGFb5haprxvVgHnYBqG/kP3NHGirE+g81" })
}
