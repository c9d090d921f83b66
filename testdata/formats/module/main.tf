module "web" {
  source = "./web"
  script = "#!/bin/sh\necho <ready>\n"
}

resource "aws_instance" "config" {
  user_data = templatefile("${path.module}/init.yaml.tftpl", {})
}

resource "azurerm_kubernetes_cluster" "main" {
  http_proxy_config {
    trusted_ca = ""
  }
}
