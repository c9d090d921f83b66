variable "debug" {
  type = bool
}

resource "aws_instance" "yaml_missing_path" {
  user_data = "#cloud-config\n${yamlencode({
    write_files = [{ content = "Welcome." }]
  })}"
}

resource "aws_instance" "yaml_wrong_type" {
  user_data = "#cloud-config\n${yamlencode({
    runcmd = { first = "ls" }
  })}"
}

resource "aws_instance" "yaml_files" {
  user_data = join("\n", ["#cloud-config", yamlencode({
    users = ["default", "deploy"]
    write_files = [
      { path = "/etc/a", permissions = 644 },
      { path = "/etc/b", owner = "deploy" },
      { path = "/etc/c", encoding = "b64", content = base64gzip("Welcome.") },
    ]
  })])
}

resource "aws_instance" "yaml_keys" {
  user_data = "#cloud-config\n${yamlencode({
    ssh_authorized_keys = [
      "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIGGL51cXUsqDGFb5haprxvVgHnYBqG/kP3NHGirE+g81 laptop",
      "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIGGL51cXUsqDGFb5haprxvVgHnYBqG/kP3NHGirE+g81 desktop",
      "~/.ssh/id_ed25519.pub",
    ]
  })}"
}

resource "aws_instance" "yaml_conditional" {
  user_data = "#cloud-config\n${yamlencode({
    write_files = concat([{ path = "/etc/a" }], var.debug ? [{ content = "debug" }] : [])
  })}"
}

resource "aws_instance" "json_missing_path" {
  user_data = "#cloud-config\n${jsonencode({
    write_files = [{ content = "Goodbye." }]
  })}"
}

resource "aws_instance" "json_mode" {
  user_data = "#cloud-config\n${jsonencode({
    write_files = [{ path = "/etc/a", permissions = 755 }]
  })}"
}

resource "azurerm_virtual_machine_extension" "script" {
  type     = "CustomScript"
  settings = jsonencode({ script = "#!/bin/sh\nsystemctl start agent\n" })
}
