variable "motd" {
  type = string
}

variable "token" {
  type      = string
  sensitive = true
}

data "terraform_remote_state" "shared" {
  backend = "local"
  config  = { path = "shared-state.json" }
}

# The plan knows the banner, and not the id. It has none of this payload.
resource "aws_instance" "web" {
  ami           = "ami-12345678"
  instance_type = "t3.micro"
  user_data = templatefile("web.yaml.tftpl", {
    banner = data.terraform_remote_state.shared.outputs.banner
    id     = module.private["a"].template_id
  })
}

# The fault shows both in the code and in the plan.
resource "aws_instance" "motd" {
  ami           = "ami-12345678"
  instance_type = "t3.micro"
  user_data     = templatefile("motd.yaml.tftpl", { motd = var.motd, name = module.private["a"].name })
}

# Only the plan has the module's output.
resource "aws_instance" "output" {
  count         = 2
  ami           = "ami-12345678"
  instance_type = "t3.micro"
  user_data     = module.private["a"].scripts[count.index]
}

# The provider plans a digest.
resource "aws_launch_configuration" "old" {
  image_id      = "ami-12345678"
  instance_type = "t3.micro"
  user_data     = module.private["a"].scripts[0]
}

# Terraform's sensitive mark does not pass through the data source.
data "cloudinit_config" "join" {
  gzip          = false
  base64_encode = false
  part {
    content_type = "text/x-shellscript"
    content      = "#!/bin/sh\necho ${module.private["a"].name} ${var.token}\n"
  }
}

resource "aws_instance" "join" {
  ami           = "ami-12345678"
  instance_type = "t3.micro"
  user_data     = data.cloudinit_config.join.rendered
}

module "private" {
  source   = "./private"
  for_each = toset(["a"])
  token    = var.token
}
