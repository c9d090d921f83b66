"""The parts of generated Terraform. They use the locals `name`, `stage`, `tags` and `settings` of their module."""
