# The types that cloud-init's documentation gives each key (doc/module-docs, at commit 04eacd06e). Its validator warns
# of any other, and `cloud-init status` then says "degraded", though the module may cope. cloud_config.hcl says where it
# cannot. src/document/schema_notation.rs explains the short forms.

# Keys that still work, each with what replaces it.
deprecated = {
  apt_reboot_if_required = "package_reboot_if_required"
  apt_update             = "package_update"
  apt_upgrade            = "package_upgrade"
  ca-certs               = "ca_certs"
  grub-dpkg              = "grub_dpkg"
  ubuntu_advantage       = "ubuntu_pro"
}

root = {
  keys = {
    authkey_hash = "string", byobu_by_default = "string", disable_root_opts = "string", final_message = "string",
    fqdn = "string", hostname = "string", locale_configfile = "string", password = "string", timezone = "string",
    yum_repo_dir = "string", allow_public_ssh_keys = "bool", apt_reboot_if_required = "bool", apt_update = "bool",
    apt_upgrade = "bool", create_hostname_file = "bool", disable_ec2_metadata = "bool", disable_root = "bool",
    manage_resolv_conf = "bool", no_ssh_fingerprints = "bool", package_reboot_if_required = "bool",
    package_update = "bool", package_upgrade = "bool", prefer_fqdn_over_hostname = "bool", preserve_hostname = "bool",
    ssh_deletekeys = "bool", ssh_quiet_keygen = "bool", mount_default_fields = "[string]",
    ssh_authorized_keys = "[string]", ssh_fp_console_blacklist = "[string]", ssh_genkeytypes = "[string]",
    ssh_import_id = "[string]", ssh_key_console_blacklist = "[string]", autoinstall = "map", ca-certs = "map",
    grub-dpkg = "map", system_info = "map", ubuntu_advantage = "map", cloud_config_modules = "list",
    cloud_final_modules = "list", cloud_init_modules = "list", launch-index = "number",

    apt_pipelining   = "number|bool|string"
    bootcmd          = "[string|[string]]"
    device_aliases   = "{string}"
    groups           = "string|{string|[string]}|[string|{string|[string]}]"
    locale           = "string|bool"
    manage_etc_hosts = { types = ["bool", "string"], one_of = ["localhost", "template"] }
    merge_how        = "string|list"
    merge_type       = "string|list"
    mounts           = "[[string]]"
    output           = "{string|[string]|{string}}"
    packages         = "[string|[string]|{[string|[string]]}]"
    reporting        = "{map}"
    resize_rootfs    = { types = ["bool", "string"], one_of = ["noblock"] }
    runcmd           = "[string|[string]]"
    ssh_keys         = "{string}"
    ssh_pwauth       = "bool|string"
    user             = "string|map"

    users = {
      types = ["list", "string", "map"]
      items = { types = ["string", "list", "map"], items = "string", required = ["name"], ignores_dashes = true, closed = true, keys = {
        name = "string", expiredate = "string", gecos = "string", homedir = "string", inactive = "string",
        passwd = "string", hashed_passwd = "string", plain_text_passwd = "string", primary_group = "string",
        selinux_user = "string", shell = "string", snapuser = "string", lock_passwd = "bool", no_create_home = "bool",
        no_log_init = "bool", no_user_group = "bool", create_groups = "bool", ssh_redirect_user = "bool",
        system = "bool", doas = "[string]", ssh_authorized_keys = "[string]", ssh_import_id = "[string]",
        groups = "string|[string]|{null}", sudo = "string|bool|[string]", uid = "number|string",
      } }
    }

    write_files = { items = { closed = true, keys = {
      path = "string", content = "string", owner = "string", permissions = "string", append = "bool", defer = "bool",
      encoding = { types = ["string"], one_of = ["b64", "base64", "gz", "gzip", "gz+b64", "gz+base64", "gzip+b64", "gzip+base64", "text/plain"] }
      source   = { required = ["uri"], closed = true, keys = { uri = "string", headers = "{string}" } }
    } } }

    yum_repos = { values = { values = "string|number|bool", keys = {
      baseurl = "string", metalink = "string", mirrorlist = "string", name = "string", enabled = "bool",
    } } }

    fs_setup = { items = { closed = true, keys = {
      label = "string", filesystem = "string", device = "string", replace_fs = "string", overwrite = "bool",
      partition = "string|number", extra_opts = "string|[string]", cmd = "string|[string]",
    } } }

    disk_setup = { values = { closed = true, keys = { table_type = "string", layout = "bool|string|list", overwrite = "bool" } } }

    apt = { closed = true, keys = {
      add_apt_repo_match = "string", sources_list = "string", conf = "string", proxy = "string",
      http_proxy = "string", https_proxy = "string", ftp_proxy = "string", preserve_sources_list = "bool",
      disable_suites = "[string]",
      debconf_selections = "{string}"
      primary = { items = { closed = true, keys = {
        uri = "string", keyid = "string", key = "string", keyserver = "string", arches = "[string]",
        search = "[string]", search_dns = "bool",
      } } }
      security = { items = { closed = true, keys = {
        uri = "string", keyid = "string", key = "string", keyserver = "string", arches = "[string]",
        search = "[string]", search_dns = "bool",
      } } }
      sources = { values = { closed = true, keys = {
        source = "string", keyid = "string", key = "string", keyserver = "string", filename = "string",
        append = "bool",
      } } }
    } }

    apk_repos = { closed = true, keys = {
      preserve_repositories = "bool", alpine_repo = "{string|bool}", local_repo_base_url = "string",
    } }

    ca_certs = { closed = true, keys = {
      remove_defaults = "bool", remove-defaults = "bool", trusted = "[string]",
    } }

    chpasswd = { closed = true, keys = {
      expire = "bool",
      list = "string|[string]"
      users = { items = { required = ["name"], closed = true, keys = { name = "string", password = "string", type = "string" } } }
    } }

    fan = { closed = true, keys = {
      config = "string", config_path = "string",
    } }

    growpart = { closed = true, keys = {
      devices = "[string]", ignore_growroot_disabled = "bool",
      mode = "string|bool"
    } }

    grub_dpkg = { keys = {
      enabled = "bool",
    } }

    keyboard = { closed = true, keys = {
      layout = "string", model = "string", variant = "string", options = "string",
    } }

    ntp = { closed = true, keys = {
      pools = "[string]", servers = "[string]", peers = "[string]", allow = "[string]", ntp_client = "string",
      enabled = "bool", config = "{string|[string]}",
    } }

    phone_home = { closed = true, keys = {
      url = "string", tries = "number",
      post = "string|[string]"
    } }

    power_state = { closed = true, keys = {
      mode = "string", message = "string", timeout = "number",
      delay = "number|string", condition = "string|bool|list"
    } }

    random_seed = { closed = true, keys = {
      file = "string", data = "string", encoding = "string", command = "[string]", command_required = "bool",
    } }

    resolv_conf = { closed = true, keys = {
      nameservers = "list", searchdomains = "list", sortlist = "list", domain = "string", options = "map",
    } }

    rsyslog = { closed = true, keys = {
      config_dir = "string", config_filename = "string", check_exe = "string", remotes = "map",
      install_rsyslog = "bool", packages = "[string]",
      configs = "[string|map]", service_reload_command = "string|[string]"
    } }

    salt_minion = { closed = true, keys = {
      pkg_name = "string", service_name = "string", config_dir = "string", public_key = "string",
      private_key = "string", pki_dir = "string", conf = "map", grains = "map",
    } }

    snap = { closed = true, keys = {
      assertions = "[string]|{string}", commands = "[string|[string]]|{string|[string]}"
    } }

    spacewalk = { closed = true, keys = {
      server = "string", proxy = "string", activation_key = "string",
    } }

    ssh = { closed = true, keys = {
      emit_keys_to_console = "bool",
    } }

    ssh_publish_hostkeys = { closed = true, keys = {
      enabled = "bool", blacklist = "[string]",
    } }

    swap = { closed = true, keys = {
      filename = "string", size = "number|string", maxsize = "number|string"
    } }

    ubuntu_pro = { closed = true, keys = {
      token = "string", enable = "[string]", enable_beta = "[string]", features = "{bool}", config = "{string}",
    } }

    vendor_data = { closed = true, keys = {
      enabled = "bool|string", prefix = "string|list"
    } }

    wireguard = { closed = true, keys = {
      readinessprobe = "[string]",
      interfaces = "[{string}]"
    } }

    zypper = { keys = {
      config = "map",
      repos = { items = { keys = { id = "string", baseurl = "string" } } }
    } }

    # Of these, only the usual keys are listed.
    ansible = { keys = {
      install_method = "string", run_user = "string", ansible_config = "string", package_name = "string",
      galaxy = { keys = { actions = "[[string]]" } }
      setup_controller = { keys = { repositories = "[{string}]", run_ansible = "[map]" } }
      pull = "[map]|map"
    } }

    chef = { keys = {
      chef_license = "string", client_key = "string", config_path = "string", encrypted_data_bag_secret = "string",
      environment = "string", install_type = "string", log_level = "string", log_location = "string",
      node_name = "string", omnibus_url = "string", omnibus_version = "string", server_url = "string",
      ssl_verify_mode = "string", validation_cert = "string", validation_key = "string", validation_name = "string",
      exec = "bool", force_install = "bool", show_time = "bool", omnibus_url_retries = "number",
      directories = "[string]", run_list = "[string]", initial_attributes = "map",
    } }

    drivers = { keys = {
      nvidia = { keys = { license-accepted = "bool", version = "string" } }
    } }

    landscape = { keys = {
      client = { keys = {
        account_name = "string", computer_title = "string", data_path = "string", http_proxy = "string",
        https_proxy = "string", log_level = "string", ping_url = "string", registration_key = "string",
        tags = "string", url = "string",
      } }
    } }

    lxd = { keys = {
      preseed = "string",
      init = { keys = {
        network_address = "string", storage_backend = "string", storage_create_device = "string",
        storage_pool = "string", trust_password = "string", network_port = "number", storage_create_loop = "number",
      } }
      bridge = { keys = {
        mode = "string", name = "string", domain = "string", ipv4_address = "string", ipv4_dhcp_first = "string",
        ipv4_dhcp_last = "string", ipv6_address = "string", mtu = "number", ipv4_netmask = "number",
        ipv4_dhcp_leases = "number", ipv6_netmask = "number", ipv4_nat = "bool", ipv6_nat = "bool",
      } }
    } }

    mcollective = { keys = {
      conf = "{string|number|bool}"
    } }

    puppet = { keys = {
      aio_install_url = "string", collection = "string", conf_file = "string", csr_attributes_path = "string",
      install_type = "string", package_name = "string", ssl_dir = "string", version = "string", cleanup = "bool",
      exec = "bool", install = "bool", start_service = "bool", exec_args = "[string]",
      conf = { values = "map", keys = { ca_cert = "string" } }, csr_attributes = "{map}"
    } }

    rh_subscription = { keys = {
      username = "string", password = "string", activation_key = "string", service_level = "string",
      release_version = "string", rhsm_baseurl = "string", server_hostname = "string", auto_attach = "bool",
      add_pool = "[string]", enable_repo = "[string]", disable_repo = "[string]",
      org = "string|number"
    } }

    rpi = { keys = {
      enable_usb_gadget = "bool",
      interfaces = "{bool|{bool}}"
    } }

    updates = { keys = {
      network = { keys = { when = "[string]" } }
    } }
  }
}
