#!/usr/bin/env python3
"""Write a seeded monorepo for benchmarks.

At scale 1 it has 350 modules and about 4,000 files, and one module in six has payloads.
"""

import argparse
import random
from pathlib import Path

MODULES = 350
TOPICS = "network iam storage dns database queue monitoring alarms secrets backup logging cdn".split()
WORDS = "the name of a resource that is shared between every environment and its owner when enabled".split()
TEMPLATE = """#cloud-config
hostname: ${name}
packages:
%{ for package in packages ~}
  - ${package}
%{ endfor ~}
write_files:
  - path: /etc/app/boot.sh
    permissions: "0755"
    content: |
      ${indent(6, script)}
runcmd:
  - /etc/app/boot.sh ${endpoint}
"""
COMPUTE = """locals {
  user_data = templatefile("${path.module}/templates/init.yaml.tftpl", {
    name     = "${var.name}-${var.setting_0}"
    packages = concat(["jq"], var.packages)
    script   = file("${path.module}/templates/boot.sh")
    endpoint = aws_sqs_queue.network_0.arn
  })
}

resource "aws_launch_template" "this" {
  name_prefix = var.name
  user_data   = base64gzip(local.user_data)
}

resource "aws_instance" "bastion" {
  count     = 2
  user_data = "#!/bin/sh\\nhostnamectl set-hostname ${var.name}-${count.index}\\n"
}
"""
INPUTS = """variable "name" {
  type = string
}

variable "packages" {
  type    = list(string)
  default = ["curl"]
}

"""
VERSIONS = """terraform {
  required_providers {
    aws = {
      source  = "hashicorp/aws"
      version = "~> 6.0"
    }
  }
}
"""


def sentence(rng: random.Random) -> str:
    return " ".join(rng.choices(WORDS, k=rng.randint(6, 14)))


def resource(rng: random.Random, topic: str, index: int) -> str:
    return f"""# {sentence(rng)}
resource "aws_sqs_queue" "{topic}_{index}" {{
  name          = "${{var.name}}-{topic}-{index}"
  delay_seconds = try(var.setting_3.delay, {rng.randint(1, 900)})
  policy        = jsonencode({{ for key, value in var.setting_1 : key => value if value.enabled }})
  tags          = merge(var.setting_2, {{ Purpose = "{sentence(rng)}" }})
}}

"""


def variable(rng: random.Random, index: int) -> str:
    return f"""variable "setting_{index}" {{
  description = "{sentence(rng)}"
  type        = any
  default     = "a"
}}

"""


def write_module(folder: Path, rng: random.Random, has_payloads: bool, callee: str | None) -> None:
    folder.mkdir(parents=True)
    files = {
        "versions.tf": VERSIONS,
        "variables.tf": INPUTS + "".join(variable(rng, i) for i in range(rng.randint(20, 40))),
    }
    files["outputs.tf"] = "".join(
        f'output "arn_{i}" {{\n  value = aws_sqs_queue.network_0.arn\n}}\n\n' for i in range(20)
    )
    for topic in TOPICS[: rng.randint(6, 10)]:
        files[f"{topic}.tf"] = "".join(resource(rng, topic, i) for i in range(rng.randint(4, 16)))
    if callee:
        files["calls.tf"] = f'module "inner" {{\n  source = "{callee}"\n  name   = "{folder.name}"\n}}\n'
    if has_payloads:
        (folder / "templates").mkdir()
        files["compute.tf"], files["templates/init.yaml.tftpl"] = COMPUTE, TEMPLATE
        files["templates/boot.sh"] = "#!/bin/sh\n" + "".join(f"echo '{sentence(rng)}'\n" for _ in range(80))
    for name, text in files.items():
        (folder / name).write_text(text)


def write(root: Path, scale: int, seed: int = 1) -> None:
    rng = random.Random(seed)
    (root / ".git").mkdir(parents=True)
    (root / ".gitignore").write_text(".terraform/\n*.tfstate\n")
    names = [f"team_{index // 25}/module_{index}" for index in range(MODULES * scale)]
    for index, name in enumerate(names):
        # One module in three calls another, which has payloads as often as any.
        callee = f"../../{rng.choice(names[:index])}" if index % 3 == 1 else None
        write_module(root / name, rng, index % 6 == 0, callee)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--scale", type=int, default=1)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    write(args.folder, args.scale, args.seed)
