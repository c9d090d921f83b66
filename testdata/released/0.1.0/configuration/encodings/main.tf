terraform {
  required_providers {
    acme = { source = "example/acme", version = "2.0.0" }
  }
}

resource "acme_auto" "text" {
  value = "#!/bin/sh\nsystemctl start agent\n"
}

resource "acme_auto" "once" {
  value = base64encode("#!/bin/sh\nsystemctl start agent\n")
}

resource "acme_auto" "twice" {
  value = base64encode(base64encode("#!/bin/sh\nsystemctl start agent\n"))
}

resource "acme_cloud_init" "no_header" {
  value = "systemctl start agent\n"
}

resource "acme_cloud_init" "crlf" {
  value = "#!/bin/sh\r\nmkdir /srv\r\n"
}

resource "acme_cloud_init" "mixed_line_ends" {
  value = "mkdir /srv\nmkdir /opt\r\n"
}

resource "acme_windows" "no_header" {
  value = "systemctl start agent\n"
}

resource "acme_windows" "crlf" {
  value = "#!/bin/sh\r\nmkdir /srv\r\n"
}

resource "acme_windows" "mixed_line_ends" {
  value = "mkdir /srv\nmkdir /opt\r\n"
}

resource "acme_windows" "compressed" {
  value = base64gzip("<powershell>Start-Service agent</powershell>")
}

resource "acme_script" "no_header" {
  value = "systemctl start agent\n"
}

resource "acme_script" "crlf" {
  value = "#!/bin/sh\r\nmkdir /srv\r\n"
}

resource "acme_script" "mixed_line_ends" {
  value = "mkdir /srv\nmkdir /opt\r\n"
}

resource "acme_raw_script" "no_header" {
  value = "systemctl start agent\n"
}

resource "acme_raw_script" "crlf" {
  value = "#!/bin/sh\r\nmkdir /srv\r\n"
}

resource "acme_raw_script" "mixed_line_ends" {
  value = "mkdir /srv\nmkdir /opt\r\n"
}

resource "acme_fragment" "no_header" {
  value = "systemctl start agent\n"
}

resource "acme_fragment" "crlf" {
  value = "#!/bin/sh\r\nmkdir /srv\r\n"
}

resource "acme_fragment" "mixed_line_ends" {
  value = "mkdir /srv\nmkdir /opt\r\n"
}

resource "acme_data" "no_header" {
  value = "systemctl start agent\n"
}

resource "acme_data" "crlf" {
  value = "#!/bin/sh\r\nmkdir /srv\r\n"
}

resource "acme_data" "mixed_line_ends" {
  value = "mkdir /srv\nmkdir /opt\r\n"
}

resource "acme_data" "compressed" {
  value = base64gzip("<powershell>Start-Service agent</powershell>")
}

resource "acme_leftover_unknown" "twice" {
  value = base64encode(base64encode("#!/bin/sh\nsystemctl start agent\n"))
}

resource "acme_leftover_unknown" "three_times" {
  value = base64encode(base64encode(base64encode("#!/bin/sh\nsystemctl start agent\n")))
}

resource "acme_leftover_kept" "twice" {
  value = base64encode(base64encode("#!/bin/sh\nsystemctl start agent\n"))
}

resource "acme_leftover_kept" "three_times" {
  value = base64encode(base64encode(base64encode("#!/bin/sh\nsystemctl start agent\n")))
}

resource "acme_leftover_removed" "twice" {
  value = base64encode(base64encode("#!/bin/sh\nsystemctl start agent\n"))
}

resource "acme_leftover_removed" "three_times" {
  value = base64encode(base64encode(base64encode("#!/bin/sh\nsystemctl start agent\n")))
}

resource "acme_leftover_removed_recently" "twice" {
  value = base64encode(base64encode("#!/bin/sh\nsystemctl start agent\n"))
}

resource "acme_leftover_removed_recently" "three_times" {
  value = base64encode(base64encode(base64encode("#!/bin/sh\nsystemctl start agent\n")))
}

resource "acme_wrapped_accepted" "wrapped" {
  value = "IyEvYmluL3NoCnN5c3RlbWN0\nbCBzdGFydCBhZ2VudAo="
}

resource "acme_wrapped_doubtful" "wrapped" {
  value = "IyEvYmluL3NoCnN5c3RlbWN0\nbCBzdGFydCBhZ2VudAo="
}

resource "acme_wrapped_refused" "wrapped" {
  value = "IyEvYmluL3NoCnN5c3RlbWN0\nbCBzdGFydCBhZ2VudAo="
}

resource "acme_encoding_key" "undeclared" {
  metadata = { boot = base64encode("#!/bin/sh\nsystemctl start agent\n") }
}

resource "acme_encoding_key" "declared" {
  metadata = { boot = base64encode("#!/bin/sh\nsystemctl start agent\n"), boot-encoding = "b64" }
}

resource "acme_encoding_key" "not_compressed" {
  metadata = { boot = base64encode("#!/bin/sh\nsystemctl start agent\n"), boot-encoding = "gz+b64" }
}

resource "acme_encoding_key" "compressed" {
  metadata = { boot = base64gzip("#!/bin/sh\nsystemctl start agent\n"), boot-encoding = "gz+b64" }
}

resource "acme_discouraged" "base64" {
  value = base64encode("#!/bin/sh\nsystemctl start agent\n")
}

resource "acme_discouraged_later" "base64" {
  value = base64encode("#!/bin/sh\nsystemctl start agent\n")
}
