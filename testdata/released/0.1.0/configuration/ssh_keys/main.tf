terraform {
  required_providers {
    acme = { source = "example/acme", version = "2.0.0" }
  }
}

resource "acme_key_types" "rsa" {
  value = file("${path.module}/../keys/rsa.pub")
}

resource "acme_key_types" "rsa1024" {
  value = file("${path.module}/../keys/rsa1024.pub")
}

resource "acme_key_types" "ecdsa" {
  value = file("${path.module}/../keys/ecdsa.pub")
}

resource "acme_key_types" "ed25519" {
  value = file("${path.module}/../keys/ed25519.pub")
}

resource "acme_ed25519_later" "ed25519" {
  value = file("${path.module}/../keys/ed25519.pub")
}

resource "acme_ed25519_later" "rsa" {
  value = file("${path.module}/../keys/rsa.pub")
}

resource "acme_ed25519_now" "ed25519" {
  value = file("${path.module}/../keys/ed25519.pub")
}

resource "acme_all_forms" "pem" {
  value = file("${path.module}/../keys/rsa.pem")
}

resource "acme_all_forms" "rfc4716" {
  value = file("${path.module}/../keys/rsa.rfc4716")
}

resource "acme_all_forms" "der" {
  value = file("${path.module}/../keys/rsa.der.base64")
}

resource "acme_no_forms" "pem" {
  value = file("${path.module}/../keys/rsa.pem")
}

resource "acme_no_forms" "rfc4716" {
  value = file("${path.module}/../keys/rsa.rfc4716")
}

resource "acme_no_forms" "der" {
  value = file("${path.module}/../keys/rsa.der.base64")
}

resource "acme_user_prefix" "with_user" {
  value = "ops:ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIGGL51cXUsqDGFb5haprxvVgHnYBqG/kP3NHGirE+g81"
}

resource "acme_user_prefix" "without_user" {
  value = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIGGL51cXUsqDGFb5haprxvVgHnYBqG/kP3NHGirE+g81"
}

resource "acme_user_attribute" "one_user" {
  login {
    user = "ops"
    key  = file("${path.module}/../keys/ed25519.pub")
  }
  login {
    user = "ops"
    key  = file("${path.module}/../keys/ed25519.pub")
  }
}

resource "acme_user_attribute" "two_users" {
  login {
    user = "ops"
    key  = file("${path.module}/../keys/ed25519.pub")
  }
  login {
    user = "dev"
    key  = file("${path.module}/../keys/ed25519.pub")
  }
}

resource "acme_final_newline" "kept" {
  value = file("${path.module}/../keys/ed25519.pub")
}

resource "acme_final_newline" "trimmed" {
  value = trimspace(file("${path.module}/../keys/ed25519.pub"))
}
