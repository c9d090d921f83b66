# What cloud-init can use as network configuration, from net/network_state.py at commit 04eacd06e. On Ubuntu it hands
# version 2 to netplan, so netplan's other kinds of device are let through.

version_1 = {
  required = ["config"]
  keys = {
    version = "any"
    config = { items = {
      required = ["type"]
      keys = {
        type        = { types = ["string"], one_of = ["physical", "bond", "bridge", "vlan", "nameserver", "route", "infiniband", "loopback"] }
        mac_address = "string"
        subnets     = { items = { required = ["type"], keys = { type = "string", address = "string", routes = "[map]" } } }
      }
    } }
  }
}

version_2 = {
  closed = true
  other_keys = [
    "version", "renderer", "wifis", "tunnels", "vrfs", "modems", "dummy-devices", "virtual-ethernets", "nm-devices",
    "openvswitch",
  ]
  keys = { ethernets = "map", bonds = "map", bridges = "map", vlans = "map" }
}

# An entry of one of those four.
device = {
  other_keys = [
    "accept-ra", "critical", "dhcp-identifier", "dhcp4", "dhcp4-overrides", "dhcp6", "dhcp6-overrides", "id", "link",
    "link-local", "mtu", "optional", "parameters", "renderer", "routing-policy", "set-name", "wakeonlan",
  ]
  keys = {
    addresses   = "[string|map]"
    gateway4    = "string"
    gateway6    = "string"
    interfaces  = "list"
    macaddress  = "string"
    match       = { other_keys = ["name", "driver"], keys = { macaddress = "string" } }
    nameservers = { keys = { addresses = "[string]", search = "[string]" } }
    routes      = "[map]"
  }
}
