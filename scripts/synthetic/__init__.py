"""The parts of generated Terraform.

They use the locals `name`, `stage`, `tier`, `audience`, `tags` and `settings` of their module.
"""
