# Where a configuration names an image. An entry applies to blocks of its `types`, and to any block with a sink of its
# `platforms`, such as a module call. Where a path leads to an attribute of another block, that block is read in turn.
# The paths are from each provider's documentation of these types.

place "ec2" {
  platforms = ["EC2"]
  types     = ["aws_instance"]
  paths     = ["ami", "image_id", "ami_id", "ami_ssm_parameter"]
}

place "ec2_lookup" {
  types = ["aws_ami", "aws_ami_ids"]
  paths = ["filter.values", "name_regex"]
  # One of several owners says nothing of the image that is found.
  paths_if_single = ["owners"]
}

place "ec2_copy" {
  types = ["aws_ami_copy"]
  paths = ["source_ami_id"]
}

place "ssm_parameter" {
  types = ["aws_ssm_parameter"]
  paths = ["name"]
}

place "lightsail" {
  platforms = ["Lightsail"]
  paths     = ["blueprint_id"]
}

place "image_builder" {
  types = ["aws_imagebuilder_image_recipe"]
  paths = ["parent_image"]
}

place "azure" {
  platforms = ["Azure"]
  types     = ["azurerm_virtual_machine", "azurerm_virtual_machine_scale_set", "azurerm_orchestrated_virtual_machine_scale_set"]
  paths = [
    "source_image_reference.offer", "source_image_reference.publisher", "source_image_id",
    "storage_image_reference.offer", "storage_image_reference.publisher", "storage_image_reference.id",
    "storage_profile_image_reference.offer", "storage_profile_image_reference.publisher",
  ]
  # The type of a nested block, or of the resource, can be a name too.
  blocks_as_names = ["os_profile_windows_config", "os_profile_linux_config"]
}

place "azure_linux" {
  types  = ["azurerm_linux_virtual_machine", "azurerm_linux_virtual_machine_scale_set"]
  paths  = ["source_image_reference.offer", "source_image_reference.publisher", "source_image_id"]
  type_is_name = true
}

place "azure_windows" {
  types  = ["azurerm_windows_virtual_machine", "azurerm_windows_virtual_machine_scale_set"]
  type_is_name = true
}

place "azure_extension" {
  types = ["azurerm_virtual_machine_extension", "azurerm_virtual_machine_scale_set_extension", "azurerm_virtual_machine_run_command"]
  paths = ["virtual_machine_id", "virtual_machine_scale_set_id"]
}

place "azure_lookup" {
  types = ["azurerm_platform_image", "azurerm_image", "azurerm_shared_image", "azurerm_shared_image_version"]
  paths = ["offer", "publisher", "name", "name_regex", "image_name"]
}

place "compute_engine" {
  platforms = ["Compute Engine"]
  paths     = ["boot_disk.initialize_params.image", "boot_disk.source", "disk.source_image", "source_image", "source_image_family", "source_image_project"]
}

place "compute_engine_lookup" {
  types = ["google_compute_image", "google_compute_disk"]
  paths = ["family", "project", "image", "filter", "source_image"]
}

place "named_image" {
  platforms = ["Hetzner", "DigitalOcean", "Linode", "Scaleway", "IBM Cloud"]
  paths     = ["image", "os"]
}

place "image_by_id" {
  platforms = ["OpenStack", "Alibaba Cloud", "Tencent Cloud", "Outscale", "Vultr"]
  paths     = ["image_name", "image_id", "block_device.uuid", "os_id"]
}

place "lookup_by_name" {
  types = [
    "hcloud_image", "digitalocean_image", "digitalocean_custom_image", "linode_image", "scaleway_instance_image",
    "scaleway_marketplace_image", "scaleway_baremetal_os", "ibm_is_image", "openstack_images_image_v2", "alicloud_images",
    "tencentcloud_images", "exoscale_template", "exoscale_compute_template", "yandex_compute_image", "vultr_os",
    "outscale_image", "outscale_images", "harvester_image", "xenorchestra_template",
  ]
  paths = [
    "name", "slug", "label", "url", "name_regex", "image_source_url", "os_name", "image_name_regex", "family",
    "source_family", "filter.values", "display_name", "name_label",
  ]
}

place "volume" {
  types = ["openstack_blockstorage_volume_v3", "yandex_compute_disk"]
  paths = ["image_id"]
}

place "oci" {
  platforms = ["OCI"]
  paths     = ["source_details.source_id"]
}

place "oci_lookup" {
  types = ["oci_core_images"]
  paths = ["operating_system", "display_name"]
}

place "exoscale" {
  platforms = ["Exoscale"]
  paths     = ["template_id"]
}

place "yandex" {
  platforms = ["Yandex Cloud"]
  paths     = ["boot_disk.initialize_params.image_id", "boot_disk.disk_id"]
}

place "harvester" {
  types = ["harvester_virtualmachine"]
  paths = ["disk.image"]
}

# `guest_id` is left out, since it is often only the nearest type that vSphere knows.
place "vsphere" {
  platforms = ["vSphere"]
  paths     = ["clone.template_uuid", "ovf_deploy.remote_ovf_url", "ovf_deploy.local_ovf_path"]
}

place "vsphere_lookup" {
  types = ["vsphere_virtual_machine", "vsphere_content_library_item", "vsphere_ovf_vm_template"]
  paths = ["name", "file_url"]
  only_data = true
}

place "libvirt" {
  types = ["libvirt_domain"]
  paths = ["disk.volume_id"]
}

place "libvirt_volume" {
  types = ["libvirt_volume"]
  paths = ["source", "base_volume_id", "base_volume_name"]
}

place "proxmox" {
  types = ["proxmox_virtual_environment_vm", "proxmox_vm_qemu"]
  paths = ["disk.file_id", "disk.import_from", "clone"]
}

place "proxmox_download" {
  types = ["proxmox_virtual_environment_download_file", "proxmox_virtual_environment_file"]
  paths = ["url", "source_file.path"]
}

place "xen_orchestra" {
  types = ["xenorchestra_vm"]
  paths = ["template"]
}
