variable "name" {}

module "web" {
  source    = "../modules/machine"
  name      = var.name
  user_data = base64encode("#!/bin/sh\n")
}

module "workers" {
  source    = "../modules/machine"
  for_each  = toset(["a", "b"])
  name      = each.key
  user_data = "#!/bin/sh\nhostname ${each.key}\n"
}

module "downloaded_later" {
  source    = "terraform-aws-modules/autoscaling/aws"
  version   = "8.0.0"
  user_data = "#!/bin/sh\nsystemctl start agent\n"
}
