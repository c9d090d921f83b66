# The parts of an Ignition config that are most often written by hand, from config/v3_6/types/schema.go of
# coreos/ignition at a5d574a8. They have the same types in specification 2. Go's decoder refuses a value of the
# wrong type, ignores the case of a key, and passes over a key that it does not know.

strict       = true
ignores_case = true
other_keys   = ["ignition", "kernelArguments", "networkd"]

keys = {
  passwd = {
    types = ["map"]
    keys = {
      groups = { types = ["list"] }
      users = {
        types = ["list"]
        items = {
          types      = ["map"]
          other_keys = ["gecos", "homeDir", "noCreateHome", "noLogInit", "noUserGroup", "passwordHash", "primaryGroup", "shell", "shouldExist", "system"]
          keys = {
            name              = { types = ["string"] }
            uid               = { types = ["number"] }
            groups            = { types = ["list"] }
            sshAuthorizedKeys = { types = ["list"], items = { types = ["string"] } }
          }
        }
      }
    }
  }

  storage = {
    types      = ["map"]
    other_keys = ["directories", "disks", "filesystems", "links", "luks", "raid"]
    keys = {
      files = {
        types = ["list"]
        items = {
          types      = ["map"]
          required   = ["path"]
          other_keys = ["append", "filesystem"]
          keys = {
            path      = { types = ["string"] }
            mode      = { types = ["number"], whole = true }
            overwrite = { types = ["bool"] }
            user      = { types = ["map"] }
            group     = { types = ["map"] }
            contents  = { types = ["map"], other_keys = ["compression", "httpHeaders", "source", "verification"] }
          }
        }
      }
    }
  }

  systemd = {
    types = ["map"]
    keys = {
      units = {
        types = ["list"]
        items = {
          types    = ["map"]
          required = ["name"]
          keys = {
            name     = { types = ["string"] }
            contents = { types = ["string"] }
            dropins  = { types = ["list"] }
            enabled  = { types = ["bool"] }
            enable   = { types = ["bool"] }
            mask     = { types = ["bool"] }
          }
        }
      }
    }
  }
}
