resource "aws_db_instance" "main" {}

locals {
  motd = "Welcome.\nBe careful.\n"
}

resource "aws_instance" "several_faults" {
  user_data = templatefile("${path.module}/several.yaml.tftpl", { db = aws_db_instance.main.address })
}

resource "aws_instance" "not_indented" {
  user_data = templatefile("${path.module}/not-indented.yaml.tftpl", { motd = local.motd })
}

resource "aws_instance" "tab" {
  user_data = file("${path.module}/tab.yaml")
}

resource "aws_instance" "no_header" {
  user_data = file("${path.module}/no-header.yaml")
}

resource "aws_instance" "same_fault_twice" {
  user_data = templatefile("${path.module}/twice.sh.tftpl", {})
}

resource "aws_instance" "unclosed_directive" {
  user_data = templatefile("${path.module}/unclosed.sh.tftpl", { debug = true })
}

resource "aws_instance" "misspelt_variable" {
  user_data = templatefile("${path.module}/misspelt.sh.tftpl", { channel = "stable" })
}

resource "aws_instance" "misspelt_file" {
  user_data = file("${path.module}/tabb.yaml")
}

resource "google_compute_instance" "crlf" {
  metadata = {
    startup-script = file("${path.module}/crlf.sh")
  }
}
