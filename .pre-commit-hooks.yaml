# A payload can read a file of any name or kind, so neither hook filters by name.
# Each is given the changed files, and reports on the payloads that read them.
#
# `--` keeps a file named `rules` or `-x` from being read as a command or a flag.
# It is not in `entry`, because the flags in a user's own `args` would then be read as files.
- id: tfpayload
  name: tfpayload
  description: Check Terraform's boot payloads, SSH keys, certificates and policies
  entry: tfpayload
  args: ["--"]
  language: rust
  require_serial: true
- id: tfpayload-system
  name: tfpayload
  description: The same, with a tfpayload that is already installed
  entry: tfpayload
  args: ["--"]
  language: system
  require_serial: true
