# A payload can read a file of any name or kind, so neither hook filters by name.
# Each is given the changed files, and reports on the payloads that read them.
- id: tfpayload
  name: tfpayload
  description: Check Terraform's boot payloads, SSH keys and certificates
  entry: tfpayload
  language: rust
  require_serial: true
- id: tfpayload-system
  name: tfpayload
  description: The same, with a tfpayload that is already installed
  entry: tfpayload
  language: system
  require_serial: true
