# Each output is the `rendered` of the block of the same name.

data "cloudinit_config" "gzip_by_default" {
  part {
    content = "#!/bin/sh\n"
  }
}

data "cloudinit_config" "every_header" {
  gzip          = false
  base64_encode = false
  boundary      = "//"

  part {
    content      = "packages: [jq]"
    content_type = "text/cloud-config"
    filename     = "first file.yaml"
    merge_type   = "list(append)+dict(recurse_array)+str()"
  }

  part {
    content      = "a\r\nZürich\n\n"
    content_type = null
    filename     = ""
    merge_type   = ""
  }
}

data "cloudinit_config" "dynamic_parts" {
  gzip = false

  dynamic "part" {
    for_each = { b = "two", a = "" }
    iterator = file
    content {
      content  = file.value
      filename = "${file.key}.sh"
    }
  }

  part {
    content = 42
  }
}

resource "cloudinit_config" "gzip_resource" {
  part {
    content_type = "text/x-shellscript"
    content      = "#!/bin/sh\necho hello\n"
  }
}

output "gzip_by_default" {
  value = data.cloudinit_config.gzip_by_default.rendered
}

output "every_header" {
  value = data.cloudinit_config.every_header.rendered
}

output "dynamic_parts" {
  value = data.cloudinit_config.dynamic_parts.rendered
}

output "gzip_resource" {
  value = cloudinit_config.gzip_resource.rendered
}
