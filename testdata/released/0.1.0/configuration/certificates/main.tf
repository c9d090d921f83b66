terraform {
  required_providers {
    acme = { source = "example/acme", version = "2.0.0" }
  }
}

resource "acme_form_pem" "pem" {
  value = file("${path.module}/../keys/ca.pem")
}

resource "acme_form_pem" "base64_pem" {
  value = base64encode(file("${path.module}/../keys/ca.pem"))
}

resource "acme_form_pem" "other_bundle" {
  value = base64encode("a bundle in another format")
}

resource "acme_form_base64_pem" "pem" {
  value = file("${path.module}/../keys/ca.pem")
}

resource "acme_form_base64_pem" "base64_pem" {
  value = base64encode(file("${path.module}/../keys/ca.pem"))
}

resource "acme_form_base64_pem" "other_bundle" {
  value = base64encode("a bundle in another format")
}

resource "acme_form_pem_key" "pem" {
  value = file("${path.module}/../keys/ca.pem")
}

resource "acme_form_pem_key" "base64_pem" {
  value = base64encode(file("${path.module}/../keys/ca.pem"))
}

resource "acme_form_pem_key" "other_bundle" {
  value = base64encode("a bundle in another format")
}

resource "acme_form_base64" "pem" {
  value = file("${path.module}/../keys/ca.pem")
}

resource "acme_form_base64" "base64_pem" {
  value = base64encode(file("${path.module}/../keys/ca.pem"))
}

resource "acme_form_base64" "other_bundle" {
  value = base64encode("a bundle in another format")
}

resource "acme_chain" "one" {
  value = file("${path.module}/../keys/ca.pem")
}

resource "acme_chain" "two" {
  value = join("", [file("${path.module}/../keys/ca.pem"), file("${path.module}/../keys/ca.pem")])
}

resource "acme_chain" "crlf" {
  value = replace(file("${path.module}/../keys/ca.pem"), "\n", "\r\n")
}

resource "acme_sends_empty" "not_set" {
  value = null
}

resource "acme_sent_empty_once" "not_set" {
  value = null
}
