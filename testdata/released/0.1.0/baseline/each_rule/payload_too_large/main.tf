locals {
  hosts  = join("\n", formatlist("10.0.0.1 shard-%04d.internal.example.com", range(500)))
  script = "#!/bin/sh\necho '${local.hosts}' >> /etc/hosts\n"
}

resource "aws_instance" "web" {
  user_data = local.script
}
