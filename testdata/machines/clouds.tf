locals {
  text   = "#!/bin/sh"
  base64 = base64encode("#!/bin/sh")
}

data "aws_ami" "os" {
  filter {
    name   = "name"
    values = ["RHEL-9.${var.minor}*"]
  }
}

variable "minor" {}

resource "aws_instance" "rhel" {
  ami       = data.aws_ami.os.id
  user_data = local.text
}

resource "aws_instance" "unknown" {
  ami       = "ami-0123456789abcdef0"
  user_data = local.text
}

data "aws_ssm_parameter" "os" {
  name = "/aws/service/ecs/optimized-ami/amazon-linux-2/recommended"
}

resource "aws_launch_template" "amazon_linux_2" {
  image_id  = jsondecode(data.aws_ssm_parameter.os.value)["image_id"]
  user_data = local.base64
}

resource "aws_spot_fleet_request" "rhel" {
  launch_specification {
    ami       = data.aws_ami.os.id
    user_data = local.text
  }
}

module "rhel" {
  source    = "terraform-aws-modules/ec2-instance/aws"
  ami       = coalesce(null, data.aws_ami.os.id)
  user_data = local.text
}

resource "aws_lightsail_instance" "amazon_linux_2023" {
  blueprint_id = "amazon_linux_2023"
  user_data    = local.text
}

resource "azurerm_linux_virtual_machine" "suse" {
  custom_data = local.base64
  source_image_reference {
    publisher = "SUSE"
    offer     = "sles-15-sp5"
  }
}

resource "azurerm_linux_virtual_machine" "linux" {
  custom_data = local.base64
}

resource "azurerm_windows_virtual_machine" "windows" {
  custom_data = local.base64
}

resource "google_compute_instance" "container_optimized_os" {
  metadata_startup_script = local.text
  boot_disk {
    initialize_params {
      image = "cos-cloud/cos-stable"
    }
  }
}

resource "hcloud_server" "rocky" {
  image     = "rocky-9"
  user_data = local.text
}

resource "digitalocean_droplet" "almalinux" {
  image     = "almalinux-9-x64"
  user_data = local.text
}

resource "linode_instance" "alpine" {
  image = "linode/alpine3.20"
  metadata {
    user_data = local.base64
  }
}

resource "scaleway_instance_server" "ubuntu" {
  image      = "ubuntu_jammy"
  cloud_init = local.text
}

data "vultr_os" "os" {
  filter {
    name   = "name"
    values = ["Debian 12 x64 (bookworm)"]
  }
}

resource "vultr_instance" "debian" {
  os_id     = data.vultr_os.os.id
  user_data = local.text
}

data "oci_core_images" "os" {
  operating_system = "Oracle Linux"
}

resource "oci_core_instance" "oracle_linux" {
  metadata = { user_data = local.base64 }
  source_details {
    source_id = data.oci_core_images.os.images[0].id
  }
}

data "alicloud_images" "os" {
  name_regex = "^centos_7"
}

resource "alicloud_instance" "centos" {
  image_id  = data.alicloud_images.os.images[0].id
  user_data = local.text
}

data "tencentcloud_images" "os" {
  os_name = "ubuntu"
}

resource "tencentcloud_instance" "ubuntu" {
  image_id  = data.tencentcloud_images.os.images[0].image_id
  user_data = local.base64
}

data "ibm_is_image" "os" {
  name = "ibm-redhat-9-4-minimal-amd64-1"
}

resource "ibm_is_instance" "rhel" {
  image     = data.ibm_is_image.os.id
  user_data = local.text
}

data "exoscale_template" "os" {
  name = "Linux Ubuntu 24.04 LTS 64-bit"
}

resource "exoscale_compute_instance" "ubuntu" {
  template_id = data.exoscale_template.os.id
  user_data   = local.text
}

data "yandex_compute_image" "os" {
  family = "ubuntu-2204-lts"
}

resource "yandex_compute_instance" "ubuntu" {
  metadata = { user-data = local.text }
  boot_disk {
    initialize_params {
      image_id = data.yandex_compute_image.os.id
    }
  }
}

data "outscale_image" "os" {
  filter {
    name   = "image_names"
    values = ["RockyLinux-9-*"]
  }
}

resource "outscale_vm" "rocky" {
  image_id  = data.outscale_image.os.image_id
  user_data = local.base64
}

data "openstack_images_image_v2" "os" {
  name = "Flatcar"
}

resource "openstack_compute_instance_v2" "flatcar" {
  user_data = local.text
  block_device {
    uuid = data.openstack_images_image_v2.os.id
  }
}

data "vsphere_virtual_machine" "os" {
  name = "templates/debian-12"
}

resource "vsphere_virtual_machine" "debian" {
  extra_config = { "guestinfo.userdata" = local.text }
  clone {
    template_uuid = data.vsphere_virtual_machine.os.id
  }
}

data "harvester_image" "os" {
  display_name = "openSUSE-Leap-15.6"
}

resource "harvester_virtualmachine" "suse" {
  disk {
    image = data.harvester_image.os.id
  }
  cloudinit {
    user_data = local.text
  }
}

resource "libvirt_volume" "base" {
  source = "https://example.com/Fedora-Cloud-Base-41.qcow2"
}

resource "libvirt_volume" "root" {
  base_volume_id = libvirt_volume.base.id
}

resource "libvirt_cloudinit_disk" "fedora" {
  user_data = local.text
}

resource "libvirt_domain" "vm" {
  cloudinit = libvirt_cloudinit_disk.fedora.id
  disk {
    volume_id = libvirt_volume.root.id
  }
}

resource "proxmox_virtual_environment_download_file" "os" {
  url = "https://example.com/noble-server-cloudimg-amd64.img"
}

resource "proxmox_virtual_environment_file" "ubuntu" {
  source_raw {
    data = local.text
  }
}

resource "proxmox_virtual_environment_vm" "vm" {
  disk {
    import_from = proxmox_virtual_environment_download_file.os.id
  }
  initialization {
    user_data_file_id = proxmox_virtual_environment_file.ubuntu.id
  }
}
