# The user data of EC2Launch 2, from "Schema: user data" and "Task definitions" in
# awsdocs/amazon-ec2-user-guide-windows, doc_source/ec2launch-v2-settings.md, of June 2023.

root = {
  required = ["version"]
  keys = {
    version = {}
    tasks   = { types = ["list"], items = { types = ["map"], required = ["task"], other_keys = ["task", "inputs"] } }
  }
}

tasks = {
  executeScript = {
    required = ["inputs"]
    keys = {
      inputs = {
        types = ["list"]
        items = {
          types = ["map"]
          # The guide requires runAs too, and leaves it out of its own examples.
          required   = ["frequency", "type", "content"]
          other_keys = ["content", "detach"]
          keys = {
            frequency = { one_of = ["once", "always"] }
            type      = { one_of = ["powershell", "batch"] }
            runAs     = { one_of = ["admin", "localSystem"] }
            arguments = { types = ["list"] }
          }
        }
      }
    }
  }

  executeProgram = {
    required = ["inputs"]
    keys = {
      inputs = {
        types = ["list"]
        items = {
          types      = ["map"]
          required   = ["frequency", "path"]
          other_keys = ["path", "runAs"]
          keys       = { frequency = { one_of = ["once", "always"] }, arguments = { types = ["list"] } }
        }
      }
    }
  }

  initializeVolume = {
    keys = { inputs = { types = ["map"], keys = { initialize = { one_of = ["all", "devices"] }, devices = { types = ["list"] } } } }
  }

  activateWindows     = {}
  enableJumboFrames   = {}
  enableOpenSsh       = {}
  extendRootPartition = {}
  optimizeEna         = {}
  setAdminAccount     = {}
  setDnsSuffix        = {}
  setHostName         = {}
  setWallpaper        = {}
  startSsm            = {}
  sysprep             = {}
  writeFile           = {}
}
