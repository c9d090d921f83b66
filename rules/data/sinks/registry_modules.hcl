# These apply only where the module is not downloaded. Otherwise its own resources are analysed.

sink "module_ec2_instance" {
  like       = "ec2_instance"
  modules    = ["terraform-aws-modules/ec2-instance/aws"]
  attributes = ["user_data"]
  source     = "terraform-aws-modules/ec2-instance 6.4.0, main.tf"
}

sink "module_ec2_instance_base64" {
  like       = "ec2_user_data_base64"
  modules    = ["terraform-aws-modules/ec2-instance/aws"]
  attributes = ["user_data_base64"]
  source     = "terraform-aws-modules/ec2-instance 6.4.0, main.tf"
}

sink "module_autoscaling" {
  like       = "ec2_user_data_base64"
  modules    = ["terraform-aws-modules/autoscaling/aws"]
  versions   = ">=6.0.0"
  attributes = ["user_data"]
  source     = "terraform-aws-modules/autoscaling 4.0.0 to 9.2.1, main.tf"
}

sink "module_autoscaling_base64" {
  like       = "ec2_user_data_base64"
  modules    = ["terraform-aws-modules/autoscaling/aws"]
  versions   = ">=4.0.0, <6.0.0"
  attributes = ["user_data_base64"]
  source     = "terraform-aws-modules/autoscaling 4.0.0 to 9.2.1, main.tf"
}

sink "module_autoscaling_configuration" {
  like       = "ec2_launch_configuration"
  modules    = ["terraform-aws-modules/autoscaling/aws"]
  versions   = ">=4.0.0, <5.1.0"
  attributes = ["user_data"]
  source     = "terraform-aws-modules/autoscaling 4.0.0 to 9.2.1, main.tf"
}

sink "module_key_pair" {
  like       = "ec2_key_pair"
  modules    = ["terraform-aws-modules/key-pair/aws"]
  attributes = ["public_key"]
  source     = "terraform-aws-modules/key-pair 3.0.0, main.tf"
}

sink "module_cloudposse_base64" {
  like       = "ec2_user_data_base64"
  modules    = ["cloudposse/ec2-autoscale-group/aws", "cloudposse/ec2-instance/aws"]
  attributes = ["user_data_base64"]
  source     = "cloudposse/ec2-autoscale-group e103ea5 and cloudposse/ec2-instance 02f0618, main.tf"
}

sink "module_cloudposse_group" {
  like             = "ec2_user_data_base64"
  modules          = ["cloudposse/ec2-autoscale-group/aws"]
  attributes       = ["user_data"]
  encoding         = "text"
  base64_attribute = "user_data_base64"
  source           = "cloudposse/ec2-autoscale-group e103ea5, main.tf, which encodes it"
}

sink "module_cloudposse_instance" {
  like       = "ec2_instance"
  modules    = ["cloudposse/ec2-instance/aws"]
  attributes = ["user_data"]
  source     = "cloudposse/ec2-instance 02f0618, main.tf"
}

# The module wraps these fragments, encodes the whole and never compresses, so each alone must fit.
sink "module_eks_node_group" {
  modules         = ["terraform-aws-modules/eks/aws//modules/eks-managed-node-group", "terraform-aws-modules/eks/aws//modules/self-managed-node-group"]
  versions        = ">=18.0.0"
  attributes      = ["pre_bootstrap_user_data", "post_bootstrap_user_data", "bootstrap_extra_args", "cloudinit_pre_nodeadm.content", "cloudinit_post_nodeadm.content"]
  platform        = "EC2"
  guest           = "fragment"
  leftover_base64 = "kept"
  limit           = { max = 16384 }
  readable        = true
  source          = "terraform-aws-modules/eks 21.19.0, modules/_user_data/main.tf"
}

sink "module_eks" {
  like       = "module_eks_node_group"
  modules    = ["terraform-aws-modules/eks/aws"]
  versions   = ">=18.0.0"
  attributes = ["eks_managed_node_groups.*.pre_bootstrap_user_data", "eks_managed_node_groups.*.post_bootstrap_user_data", "eks_managed_node_groups.*.bootstrap_extra_args", "eks_managed_node_groups.*.cloudinit_pre_nodeadm.content", "eks_managed_node_groups.*.cloudinit_post_nodeadm.content", "self_managed_node_groups.*.pre_bootstrap_user_data", "self_managed_node_groups.*.post_bootstrap_user_data", "self_managed_node_groups.*.bootstrap_extra_args", "self_managed_node_groups.*.cloudinit_pre_nodeadm.content", "self_managed_node_groups.*.cloudinit_post_nodeadm.content"]
}

sink "module_eks_defaults" {
  like       = "module_eks_node_group"
  modules    = ["terraform-aws-modules/eks/aws"]
  versions   = ">=18.0.0, <21.0.0"
  attributes = ["eks_managed_node_group_defaults.pre_bootstrap_user_data", "eks_managed_node_group_defaults.post_bootstrap_user_data", "eks_managed_node_group_defaults.bootstrap_extra_args", "eks_managed_node_group_defaults.cloudinit_pre_nodeadm.content", "eks_managed_node_group_defaults.cloudinit_post_nodeadm.content", "self_managed_node_group_defaults.pre_bootstrap_user_data", "self_managed_node_group_defaults.post_bootstrap_user_data", "self_managed_node_group_defaults.bootstrap_extra_args", "self_managed_node_group_defaults.cloudinit_pre_nodeadm.content", "self_managed_node_group_defaults.cloudinit_post_nodeadm.content"]
  source     = "terraform-aws-modules/eks 18.0.0 to 20.37.1, node_groups.tf"
}

# Where the module's model can tell how the fragments are put together, the whole is checked in their place.
sink "module_eks_user_data" {
  modules         = ["terraform-aws-modules/eks/aws", "terraform-aws-modules/eks/aws//modules/eks-managed-node-group", "terraform-aws-modules/eks/aws//modules/self-managed-node-group"]
  versions        = ">=18.0.0, <22.0.0"
  attributes      = ["eks_managed_node_groups", "self_managed_node_groups"]
  is_modelled     = true
  platform        = "EC2"
  leftover_base64 = "kept"
  limit           = { max = 16384 }
  source          = "terraform-aws-modules/eks 18.0.0 to 21.19.0, modules/_user_data and templates"
}

sink "module_azure_custom_data" {
  like          = "azure_custom_data"
  modules       = ["Azure/avm-res-compute-virtualmachine/azurerm"]
  attributes    = ["custom_data"]
  refuses_empty = true
  source        = "Azure/avm-res-compute-virtualmachine 0.21.0, main.linux_vm.tf"
}

sink "module_azure_user_data" {
  like          = "azure_user_data"
  modules       = ["Azure/avm-res-compute-virtualmachine/azurerm"]
  attributes    = ["user_data"]
  gzip          = false
  refuses_empty = true
  source        = "Azure/avm-res-compute-virtualmachine 0.21.0, main.linux_vm.tf"
}

sink "module_azure_ssh_keys" {
  like       = "azure_ssh_key"
  modules    = ["Azure/avm-res-compute-virtualmachine/azurerm"]
  attributes = ["account_credentials.admin_credentials.ssh_keys[*]", "admin_ssh_keys.public_key"]
  source     = "Azure/avm-res-compute-virtualmachine 0.21.0, main.linux_vm.tf"
}

sink "module_gce_script" {
  like       = "gce_script"
  modules    = ["terraform-google-modules/vm/google//modules/instance_template", "terraform-google-modules/vm/google//modules/preemptible_and_regular_instance_templates"]
  attributes = ["startup_script", "metadata[\"startup-script\"]"]
  source     = "terraform-google-modules/vm 15.2.0, modules/instance_template/main.tf"
}

sink "module_gce_user_data" {
  like       = "gce_user_data"
  modules    = ["terraform-google-modules/vm/google//modules/instance_template", "terraform-google-modules/vm/google//modules/preemptible_and_regular_instance_templates"]
  attributes = ["metadata[\"user-data\"]"]
  source     = "terraform-google-modules/vm 15.2.0, modules/instance_template/main.tf"
}

sink "module_gce_ssh_keys" {
  like       = "gce_ssh_keys"
  modules    = ["terraform-google-modules/vm/google//modules/instance_template", "terraform-google-modules/vm/google//modules/preemptible_and_regular_instance_templates"]
  attributes = ["metadata[\"ssh-keys\"]"]
  source     = "terraform-google-modules/vm 15.2.0, modules/instance_template/main.tf"
}

sink "module_gce_metadata" {
  like       = "gce_metadata"
  modules    = ["terraform-google-modules/vm/google//modules/instance_template", "terraform-google-modules/vm/google//modules/preemptible_and_regular_instance_templates"]
  attributes = ["metadata[*]"]
  source     = "terraform-google-modules/vm 15.2.0, modules/instance_template/main.tf"
}

sink "module_gce_metadata_total" {
  like              = "gce_metadata_total"
  modules           = ["terraform-google-modules/vm/google//modules/instance_template", "terraform-google-modules/vm/google//modules/preemptible_and_regular_instance_templates"]
  attributes        = ["metadata"]
  shares_limit_with = ["startup_script"]
  source            = "terraform-google-modules/vm 15.2.0, modules/instance_template/main.tf"
}
