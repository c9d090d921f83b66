resource "acme_written" "over" {
  value = base64encode(format("#!/bin/sh%81s", ""))
}

resource "acme_written" "near" {
  value = base64encode(format("#!/bin/sh%36s", ""))
}

resource "acme_written" "small" {
  value = base64encode(format("#!/bin/sh%21s", ""))
}

resource "acme_decoded" "over" {
  value = base64encode(format("#!/bin/sh%92s", ""))
}

resource "acme_decoded" "near" {
  value = base64encode(format("#!/bin/sh%81s", ""))
}

resource "acme_encoded_by_provider" "over" {
  value = format("#!/bin/sh%81s", "")
}

resource "acme_doubtful" "between" {
  value = format("#!/bin/sh%191s", "")
}

resource "acme_total" "shared" {
  value  = { a = format("#!/bin/sh%31s", "") }
  script = format("#!/bin/sh%61s", "")
}

resource "acme_total" "alone" {
  value = { a = format("#!/bin/sh%31s", "") }
}

resource "acme_total" "reserved" {
  value = { internal = "a" }
}

resource "acme_gzip" "would_fit_compressed" {
  value = base64encode(format("#!/bin/sh%1991s", ""))
}
