resource "google_compute_instance" "web" {
  metadata_startup_script = "#!/bin/bash\r\nmkdir -p /srv\r\n"
}
