"""Inputs that grow in one direction. Every value in them differs, so that no work can be shared."""

from .hcl import Dice, Files, Raw, attributes, block, call, data, resource
from .modules import IDENTITY
from .payloads import shell_script
from .policies import BY_STAGE, Statement, grant, role, statement_block

# A block has at most 1,000 instances, which would be too quick to time, so there are several blocks or policies.
COPIES = 10
NAMED_BY_VARIABLE = (
    IDENTITY + block('variable "name"', {}) + block("locals", {"name": Raw("var.name"), "stage": "production"})
)
NAMED = IDENTITY + block("locals", {"name": "shop", "stage": "production"})
OFFICE = {"site": "main", "networks": ["10.0.0.0/24"]}
SETTINGS = block("locals", {"settings": {"office": OFFICE}, "tags": {}, **BY_STAGE})


def script() -> Files:
    return {"boot.sh.tftpl": shell_script(Dice(1), 1000) + "hostnamectl set-hostname ${name}\n"}


def machine(name: str, host: str, **repetition: object) -> str:
    variables = {"name": host, "stage": "production", "account": "111122223333"}
    user_data = call("templatefile", "${path.module}/boot.sh.tftpl", variables)
    return resource("aws_instance", name, {**repetition, "user_data": user_data})


def service(folder: str = "") -> Files:
    """A module with a machine and a role, which depend on `var.name`."""
    files = {**script(), "main.tf": NAMED_BY_VARIABLE + SETTINGS + machine("this", "${var.name}") + role(Dice(1))}
    return {folder + name: text for name, text in files.items()}


def environments(count: int) -> Files:
    """The name in the last one breaks the script, which shows that it was read."""
    machines = "".join(machine(f"node_{copy}", f"${{var.name}}-{copy}") for copy in range(COPIES - 1))
    names = [*(f"site-{n}" for n in range(count - 1)), "it's-last"]
    sites = {f"envs/site_{n}.tfvars": attributes({"name": name}) for n, name in enumerate(names)}
    return {**service(), "machines.tf": machines, **sites}


def callers(count: int) -> Files:
    roots = {
        f"roots/site_{n}/main.tf": block('module "service"', {"source": "../../service", "name": f"site-{n}"})
        for n in range(count)
    }
    return {**service("service/"), **roots}


def repetition(copy: int, count: int) -> tuple[dict[str, object], str]:
    """Half of the blocks have `count` and half `for_each`. With it comes a name for each instance."""
    if copy % 2:
        return {"count": count}, f"host-{copy}-${{count.index}}"
    return {"for_each": Raw(f'toset([for n in range({count}) : "host-{copy}-${{n}}"])')}, "${each.key}"


def resource_instances(count: int) -> Files:
    blocks = []
    for copy in range(COPIES):
        arguments, host = repetition(copy, count // COPIES)
        blocks.append(machine(f"node_{copy}", host, **arguments))
    return {**script(), "main.tf": "".join(blocks)}


def module_instances(count: int) -> Files:
    blocks = []
    for copy in range(COPIES):
        arguments, host = repetition(copy, count // COPIES)
        blocks.append(block(f'module "node_{copy}"', {"source": "./service", **arguments, "name": host}))
    return {**service("service/"), "main.tf": "".join(blocks)}


def long_policy(dice: Dice, count: int) -> list[Statement]:
    """It is too large, and its last statement has a fault, which shows that all were read."""
    return [*(grant(dice) for _ in range(count - 1)), {**grant(dice), "Resource": [dice.name()]}]


def encoded_statements(count: int) -> Files:
    dice, text = Dice(1), NAMED + SETTINGS
    for copy in range(COPIES):
        document = call("jsonencode", {"Version": "2012-10-17", "Statement": long_policy(dice, count)})
        text += resource("aws_iam_policy", f"long_{copy}", {"policy": document})
    return {"main.tf": text}


def statement_blocks(count: int) -> Files:
    dice, text = Dice(1), NAMED + SETTINGS
    for copy in range(COPIES):
        name = f"long_{copy}"
        text += data("aws_iam_policy_document", name, {}, *map(statement_block, long_policy(dice, count)))
        text += resource("aws_iam_policy", name, {"policy": Raw(f"data.aws_iam_policy_document.{name}.json")})
    return {"main.tf": text}


def findings(count: int) -> Files:
    """All in one file. Half are of a missing base64encode(), which has a fix, and half of a policy."""
    text = ""
    for n in range(count // 2):
        text += resource("aws_launch_template", f"plain_{n}", {"user_data": f"#!/bin/sh\\necho {n}\\n"})
        statement = {"Effect": "Allow", "Action": "s3:GetObject", "Resource": f"bucket-{n}"}
        document = call("jsonencode", {"Version": "2012-10-17", "Statement": [statement]})
        text += resource("aws_iam_policy", f"named_{n}", {"policy": document})
    return {"main.tf": text}
