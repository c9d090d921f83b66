terraform {
  required_providers {
    azurerm = { source = "hashicorp/azurerm", version = "3.9.0" }
  }
}

resource "azurerm_kubernetes_cluster" "main" {
  http_proxy_config {
    https_proxy = "http://proxy.example.com:3128/"
  }
}
