# The NodeConfig of nodeadm, from nodeadm/api/v1alpha1/nodeconfig_types.go of awslabs/amazon-eks-ami at 81fec2e8.
# Its decoder refuses a value of the wrong type, and passes over a key that it does not know.

types      = ["map"]
strict     = true
required   = ["apiVersion", "kind"]
other_keys = ["metadata"]

keys = {
  apiVersion = { one_of = ["node.eks.aws/v1alpha1"] }
  kind       = { one_of = ["NodeConfig"] }

  spec = {
    types = ["map"]
    keys = {
      featureGates = { types = ["map"], values = { types = ["bool"] } }

      cluster = {
        types = ["map"]
        keys = {
          name                 = { types = ["string", "date"] }
          apiServerEndpoint    = { types = ["string"] }
          certificateAuthority = { types = ["string"] }
          cidr                 = { types = ["string"] }
          enableOutpost        = { types = ["bool"] }
          id                   = { types = ["string"] }
        }
      }

      kubelet = {
        types = ["map"]
        keys = {
          config            = { types = ["map"] }
          flags             = { types = ["list"], items = { types = ["string"] } }
          maxPodsExpression = { types = ["string"] }
        }
      }

      containerd = { types = ["map"], keys = { config = { types = ["string"] }, baseRuntimeSpec = { types = ["map"] } } }

      instance = {
        types = ["map"]
        keys = {
          environment = { types = ["map"], values = { types = ["map"], values = { types = ["string", "date"] } } }
          network     = { types = ["map"], keys = { nameservers = { types = ["list"] }, domains = { types = ["list"] } } }
          localStorage = {
            types = ["map"]
            keys  = { strategy = { types = ["string"] }, mountPath = { types = ["string"] }, disabledMounts = { types = ["list"] } }
          }
        }
      }
    }
  }
}
