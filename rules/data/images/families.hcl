# The families of images. A name belongs to a family if it holds one of its `words`: case does not matter, and `-`
# stands for any separator. A name with the words of two families has none, unless one is `like` or `outranks` the other.
#
# `package_managers` lists every such command that some release of the family has, so that one which is not listed is
# certainly absent. Default users are from cloud-init's config/cloud.cfg.tmpl, and on EC2 from the Amazon EC2 User
# Guide, managing-users.
#
# Only `sh = "dash"` leads to findings. Debian's dash package owns /bin/sh, and Ubuntu takes that package from Debian.
# It has `pipefail` from 0.5.12-7 on (its changelog; Debian bug 1071238), and Ubuntu 24.04 has 0.5.12-6. The releases
# without it are listed, since no more will come. They are matched as `words` are.
#
# `has_late_ecs_unit` is from packaging/ in aws/amazon-ecs-agent, where only amazon-linux-ami-integrated/ecs.service has
# `After=cloud-final.service`.

# The other platforms replace the image's default user, most of them with root.
keep_default_user = ["EC2", "OpenStack", "libvirt", "Harvester", "Proxmox"]

image "ubuntu" {
  title            = "Ubuntu"
  words            = ["ubuntu", "ubuntuserver", "099720109477", "server-cloudimg", "minimal-cloudimg"]
  agent            = "cloud_init"
  package_managers = ["apt", "apt-get", "dpkg"]
  sh               = "dash"
  default_user     = "ubuntu"
  groups           = ["adm", "admin", "operator", "staff", "sudo", "users"]
  source           = "canonical/ubuntu-cloud-docs, find-ubuntu-images; cloud-init, distros/ubuntu.py; base-passwd, group.master; terraform-provider-aws issue 38294"

  releases_requiring_tokens = ["ubuntu-noble-", "/canonical/ubuntu/server/24.04/", "/canonical/ubuntu/server/noble/"]
  # Azure's offer UbuntuServer ended before 20.04.
  releases_without_pipefail = [
    "trusty", "14.04", "1404", "xenial", "16.04", "1604", "bionic", "18.04", "1804", "ubuntuserver",
    "focal", "20.04", "2004", "jammy", "22.04", "2204", "lunar", "23.04", "mantic", "23.10", "noble", "24.04", "2404",
  ]
}

image "debian" {
  title            = "Debian"
  words            = ["debian", "136693071363"]
  agent            = "cloud_init"
  package_managers = ["apt", "apt-get", "dpkg"]
  sh               = "dash"
  default_user     = "debian"
  default_user_on  = { EC2 = "admin" }
  groups           = ["adm", "operator", "staff", "sudo", "users"]
  source           = "cloud-init, distros/debian.py; base-passwd, group.master"

  releases_without_pipefail = [
    "stretch", "debian-9", "debian9",
    "buster", "debian-10", "debian10", "release/10",
    "bullseye", "debian-11", "debian11", "release/11",
    "bookworm", "debian-12", "debian12", "release/12",
  ]
}

image "amazon_linux_1" {
  title            = "Amazon Linux 1"
  words            = ["amzn-ami"]
  agent            = "cloud_init"
  package_managers = ["yum", "rpm"]
  sh               = "bash"
  default_user     = "ec2-user"
  source           = "cloud-init, distros/amazon.py"
}

image "amazon_linux_2" {
  title            = "Amazon Linux 2"
  words            = ["amzn2", "al2", "amazon-linux-2", "amazonlinux2", "amazon-eks-node-1", "amazon-eks-arm64-node-1", "amazon-eks-gpu-node-1"]
  agent            = "cloud_init"
  package_managers = ["yum", "rpm", "amazon-linux-extras"]
  sh               = "bash"
  default_user     = "ec2-user"
  # Its cloud-init 19 leaves a script that cannot be executed to the shell.
  runs_any_script    = true
  has_old_cloud_init = true
  has_late_ecs_unit  = true
  source             = "cloud-init, distros/amazon.py; aws/amazon-ecs-cli issue 1167"
}

image "amazon_linux_2023" {
  title              = "Amazon Linux 2023"
  words              = ["al2023", "amazon-linux-2023", "amazonlinux2023"]
  agent              = "cloud_init"
  package_managers   = ["dnf", "yum", "rpm"]
  sh                 = "bash"
  default_user       = "ec2-user"
  requires_tokens    = true
  has_old_cloud_init = true
  has_late_ecs_unit  = true
  source             = "Amazon EKS User Guide, al2023; aws/amazon-ecs-cli issue 1167"
}

image "amazon_linux_2023_eks" {
  like        = "amazon_linux_2023"
  title       = "Amazon Linux 2023 for EKS"
  words       = ["amazon-eks-node-al2023", "eks-optimized-ami-*-amazon-linux-2023", "al2023-x86-64-standard", "al2023-arm-64-standard", "al2023-x86-64-nvidia", "al2023-arm-64-nvidia", "al2023-x86-64-neuron"]
  has_nodeadm = true
  source      = "Amazon EKS User Guide, al2023"
}

image "rhel" {
  title            = "Red Hat Enterprise Linux"
  words            = ["rhel", "redhat", "red-hat", "309956199498"]
  agent            = "cloud_init"
  package_managers = ["dnf", "yum", "rpm"]
  sh               = "bash"
  default_user     = "cloud-user"
  default_user_on  = { EC2 = "ec2-user" }
  source           = "cloud-init, distros/rhel.py"
}

# Its default user differs from release to release.
image "centos" {
  title            = "CentOS"
  words            = ["centos"]
  agent            = "cloud_init"
  package_managers = ["dnf", "yum", "rpm"]
  sh               = "bash"
  source           = "cloud-init, distros/centos.py"
}

image "rocky" {
  like         = "centos"
  title        = "Rocky Linux"
  words        = ["rocky", "rockylinux"]
  default_user = "rocky"
  source       = "cloud-init, distros/rocky.py"
}

image "almalinux" {
  like            = "centos"
  title           = "AlmaLinux"
  words           = ["almalinux", "alma-linux", "alma-8", "alma-9", "alma-10"]
  default_user    = "almalinux"
  default_user_on = { EC2 = "ec2-user" }
  source          = "cloud-init, distros/almalinux.py"
}

image "oracle_linux" {
  like   = "centos"
  title  = "Oracle Linux"
  words  = ["oracle-linux", "oraclelinux"]
  source = "as for RHEL, from which it is built"
}

image "fedora" {
  like         = "centos"
  title        = "Fedora"
  words        = ["fedora"]
  default_user = "fedora"
  source       = "cloud-init, distros/fedora.py"
}

# Some of its images have the package zypper-aptitude, whose apt and apt-get call zypper.
image "suse" {
  title            = "SUSE"
  words            = ["suse", "opensuse", "sles"]
  agent            = "cloud_init"
  package_managers = ["zypper", "rpm", "apt", "apt-get"]
  sh               = "bash"
  default_user_on  = { EC2 = "ec2-user" }
  source           = "cloud-init, distros/opensuse.py; openSUSE/zypper issue 98; lima-vm/lima issue 1011"
}

# Some of its images have cloud-init, and others Ignition and Combustion.
image "suse_micro" {
  title            = "SUSE Micro"
  words            = ["microos", "leap-micro", "sle-micro", "sl-micro"]
  outranks         = ["suse"]
  package_managers = ["zypper", "rpm"]
  sh               = "bash"
  source           = "cloud-init, distros/opensuse-microos.py"
}

image "alpine" {
  title            = "Alpine Linux"
  words            = ["alpine"]
  agent            = "cloud_init"
  package_managers = ["apk"]
  sh               = "ash"
  default_user     = "alpine"
  source           = "alpinelinux.org/cloud; cloud-init, distros/alpine.py"
}

image "alpine_tiny" {
  like   = "alpine"
  words  = ["alpine-*-tiny"]
  agent  = "tiny_cloud"
  source = "alpinelinux.org/cloud"
}

# Only the operating system is known. It gives way to any other family of Linux.
image "linux" {
  title      = "Linux"
  words      = ["azurerm-linux", "os-profile-linux-config"]
  is_generic = true
  source     = "terraform-provider-azurerm, website/docs/r"
}

# The platform decides which agent it has.
image "windows" {
  title  = "Windows"
  words  = ["windows", "windowsserver", "win2016", "win2019", "win2022", "win2025", "win2k16", "win2k19", "win2k22", "win10", "win11"]
  system = "windows"
  source = "Amazon EC2 User Guide, user-data; Cloudbase-Init's documentation, userdata"
}

image "bottlerocket" {
  title            = "Bottlerocket"
  words            = ["bottlerocket"]
  agent            = "bottlerocket"
  package_managers = []
  source           = "bottlerocket-os/bottlerocket, README.md, Using user data"
}

image "flatcar" {
  title            = "Flatcar"
  words            = ["flatcar", "kinvolk", "075585003325"]
  agent            = "ignition_or_coreos_cloudinit"
  package_managers = []
  sh               = "bash"
  default_user     = "core"
  source           = "coreos-cloudinit, config/config.go"

  # coreos/ignition, docs/specs.md; Flatcar translates specification 2
  ignition_specifications = [2, 3]
}

image "container_linux" {
  like   = "flatcar"
  title  = "CoreOS Container Linux"
  words  = ["coreos-stable", "coreos-beta", "coreos-alpha", "595879546273"]
  source = "coreos-cloudinit, config/config.go"

  # coreos/ignition, docs/specs.md
  ignition_specifications = [2]
}

image "fedora_coreos" {
  title            = "Fedora CoreOS"
  words            = ["fedora-coreos", "fcos", "rhcos"]
  outranks         = ["fedora", "rhel", "container_linux"]
  agent            = "ignition"
  package_managers = ["rpm", "rpm-ostree", "dnf", "yum"]
  sh               = "bash"
  default_user     = "core"
  source           = "Fedora CoreOS documentation, producing-ign and faq; coreos/fedora-coreos-tracker issue 1687; dnf5.spec"

  # coreos/ignition, docs/specs.md
  ignition_specifications = [3]
}

image "container_optimized_os" {
  title            = "Container-Optimized OS"
  platform         = "Compute Engine"
  words            = ["cos-cloud", "cos-stable", "cos-beta", "cos-dev", "cos-*-lts"]
  agent            = "cloud_init"
  package_managers = []
  sh               = "bash"
  source           = "Container-Optimized OS documentation, features-and-benefits; cloud-init, distros/cos.py"
}

image "talos" {
  title            = "Talos"
  words            = ["talos"]
  agent            = "talos"
  package_managers = []
  source           = "Talos documentation, philosophy and the configuration reference"
}

# Google's own builds have its guest agent, which runs startup scripts, and no cloud-init.
image "debian_by_google" {
  like     = "debian"
  platform = "Compute Engine"
  words    = ["debian-cloud"]
  agent    = "none"
  source   = "GoogleCloudPlatform/compute-image-tools, daisy_workflows/image_build/debian"
}

image "rhel_by_google" {
  like     = "rhel"
  platform = "Compute Engine"
  words    = ["rhel-cloud"]
  agent    = "none"
  source   = "GoogleCloudPlatform/compute-image-tools, daisy_workflows/image_build/enterprise_linux"
}

image "centos_by_google" {
  like     = "centos"
  platform = "Compute Engine"
  words    = ["centos-cloud"]
  agent    = "none"
  source   = "GoogleCloudPlatform/compute-image-tools, daisy_workflows/image_build/enterprise_linux"
}
