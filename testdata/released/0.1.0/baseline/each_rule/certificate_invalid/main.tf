resource "tls_self_signed_cert" "ca" {}

resource "azurerm_kubernetes_cluster" "main" {
  http_proxy_config {
    trusted_ca = tls_self_signed_cert.ca.cert_pem
  }
}
