variable "password" {
  sensitive = true
  default   = "made: up"
}

resource "aws_instance" "indented_shebang" {
  user_data = <<EOT
    #!/bin/sh
    systemctl start agent
EOT
}

resource "aws_launch_template" "not_encoded" {
  count     = 2
  user_data = <<-EOT
    #!/bin/sh
    hostname web-${count.index}
  EOT
}

resource "aws_instance" "base64_as_text" {
  user_data = base64encode("#!/bin/sh\nsystemctl start agent\n")
}

resource "aws_instance" "secret" {
  user_data = <<-EOT
    #cloud-config
    runcmd:
      - login ${var.password}
  EOT
}

resource "aws_launch_template" "no_such_function" {
  user_data = base64encode(gzip("#!/bin/sh\n"))
}

resource "azurerm_windows_virtual_machine" "compressed" {
  custom_data = base64gzip("<powershell>Start-Service agent</powershell>")
}
