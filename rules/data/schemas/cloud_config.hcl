# What cloud-init's modules do with each value, read from their source at commit 04eacd06e.
# `types` lists what works, which is more than the published schema allows. Null is always let through.
# src/document/schema_notation.rs explains the short forms.

# Keys that are evidence of a cloud-config wherever they stand.
distinctive = [
  "bootcmd", "ca_certs", "chpasswd", "final_message", "manage_etc_hosts", "package_update", "package_upgrade",
  "packages", "power_state", "runcmd", "ssh_authorized_keys", "ssh_pwauth", "users", "write_files", "yum_repos",
]

# Keys that show that another program reads the document.
foreign = ["apiVersion", "cluster", "coreos", "k3os", "machine", "passwd", "rancher", "stages", "storage", "systemd", "tasks", "variant"]

# Keys that only Cloudbase-Init reads, from its cloudconfigplugins/factory.py at commit c48d759.
cloudbase = ["set_hostname", "set_timezone"]

root = {
  types = ["map"]

  other_keys = [
    "allow_public_ssh_keys", "ansible", "apk_repos", "apt_pipelining", "apt_reboot_if_required", "apt_update",
    "apt_upgrade", "authkey_hash", "autoinstall", "byobu_by_default", "ca-certs", "chef", "cloud_config_modules",
    "cloud_final_modules", "cloud_init_modules", "create_hostname_file", "device_aliases", "disable_ec2_metadata",
    "disable_root", "disable_root_opts", "drivers", "fan", "final_message", "fqdn", "grub-dpkg", "grub_dpkg",
    "hostname", "landscape", "launch-index", "locale", "locale_configfile", "lxd", "manage_etc_hosts",
    "manage_resolv_conf", "mcollective", "merge_how", "merge_type", "migrate", "mount_default_fields",
    "no_ssh_fingerprints", "output", "package_reboot_if_required", "package_update", "package_upgrade", "password",
    "prefer_fqdn_over_hostname", "preserve_hostname", "puppet", "random_seed", "reporting", "resize_rootfs",
    "resolv_conf", "rh_subscription", "rpi", "rsyslog", "salt_minion", "spacewalk", "ssh", "ssh_deletekeys",
    "ssh_fp_console_blacklist", "ssh_genkeytypes", "ssh_import_id", "ssh_key_console_blacklist", "ssh_keys",
    "ssh_publish_hostkeys", "ssh_pwauth", "ssh_quiet_keygen", "system_info", "timezone", "ubuntu_advantage",
    "ubuntu_pro", "updates", "user", "vendor_data", "version", "wireguard", "yum_repo_dir", "zypper",
    # Read by older releases or by distributions, though the schema does not list them.
    "apt_mirror", "apt_preserve_sources_list", "apt_proxy", "apt_sources", "datasource", "datasource_list", "network",
    "repo_releasever", "repo_update", "repo_upgrade", "repo_upgrade_exclude", "selinux", "snappy", "ssh_svcname",
  ]

  keys = {
    runcmd              = { types = ["list"], items = { types = ["string", "list"] } }
    bootcmd             = { types = ["list"], items = { types = ["string", "list"] } }
    ssh_authorized_keys = { types = ["list"], items = { types = ["string"] } }
    mounts              = { types = ["list"], items = { types = ["list"] } }
    groups              = { types = ["string", "list", "map"], items = "string|{string|list}" }
    yum_repos           = { types = ["map"], values = { types = ["map"] } }

    disk_setup = "{map}"
    fs_setup   = "[map]"
    growpart   = "map"
    ntp        = "map"
    snap       = "map"
    swap       = "map"
    chpasswd   = { other_keys = ["expire", "list"], keys = { users = "[map]" } }
    keyboard   = { required = ["layout"], other_keys = ["model", "options", "variant"], keys = { layout = "any" } }
    phone_home = { required = ["url"], other_keys = ["post", "tries"], keys = { url = "string" } }

    power_state = {
      required   = ["mode"]
      other_keys = ["delay", "message", "timeout"]
      keys = {
        mode      = { types = ["string"], one_of = ["halt", "poweroff", "reboot"] }
        condition = "string|list|bool"
      }
    }

    packages = {
      types = ["list", "string"]
      items = { types = ["string", "list", "map"], only_keys = ["apt", "snap"] }
    }

    write_files = {
      types = ["list"]
      items = {
        types      = ["map"]
        required   = ["path"]
        other_keys = ["append", "defer"]
        keys = {
          path        = { types = ["string"] }
          content     = { types = ["string"] }
          encoding    = { types = ["string"] }
          owner       = { types = ["string"] }
          permissions = { types = ["string", "number"] }
          source      = { types = ["map"] }
        }
      }
    }

    users = {
      types = ["string", "list", "map"]
      items = {
        types          = ["string", "list", "map"]
        ignores_dashes = true
        other_keys = [
          "create_groups", "doas", "expiredate", "gecos", "hashed_passwd", "homedir", "inactive", "lock_passwd",
          "no_create_home", "no_log_init", "no_user_group", "passwd", "plain_text_passwd", "primary_group",
          "selinux_user", "shell", "snapuser", "ssh_authorized_keys", "ssh_import_id", "ssh_redirect_user", "system",
          "uid",
        ]
        keys = { name = "string", groups = "string|[string]|map", sudo = "string|list|bool" }
      }
    }

    ca_certs = {
      types      = ["map"]
      other_keys = ["remove-defaults", "remove_defaults"]
      keys       = { trusted = { types = ["list", "string"], items = { types = ["string"] } } }
    }

    apt = {
      types = ["map"]
      other_keys = [
        "add_apt_repo_match", "conf", "debconf_selections", "disable_suites", "ftp_proxy", "http_proxy", "https_proxy",
        "preserve_sources_list", "proxy", "sources_list",
      ]
      keys = {
        primary  = { types = ["list"], items = { types = ["map"] } }
        security = { types = ["list"], items = { types = ["map"] } }
        sources  = { types = ["map"], values = { types = ["map"] } }
      }
    }
  }
}
