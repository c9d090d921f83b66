"""Root modules, and the shared modules that they call."""

import json
from collections.abc import Callable

from . import payloads, plain, policies, settings
from .hcl import NOUNS, Dice, Files, Raw, attributes, block, call, data, label

STAGES = ["development", "staging", "production"]
# How often each part is chosen. The weights give the densities that monorepo.py lists.
PARTS: dict[Callable[[Dice], str], int] = {
    policies.role: 420,
    policies.bucket: 70,
    policies.key: 80,
    settings.function: 70,
    settings.event_rule: 75,
    settings.task: 55,
    settings.dashboard: 50,
    settings.state_machine: 20,
    plain.firewall: 700,
    plain.alarm: 1400,
    plain.record: 800,
    plain.secret: 700,
    plain.remote_module: 740,
    plain.local_values: 950,
}
PARTS_IN_A_FILE = 3.25
FILES_WITH_A_MACHINE = 0.036
PROVIDERS = block("required_providers", {"aws": {"source": "hashicorp/aws", "version": "~> 6.0"}})
VERSIONS = block("terraform", {"required_version": "~> 1.5"}, PROVIDERS)
IDENTITY = data("aws_caller_identity", "current", {})
# Each root has a copy of these files, as it would from a template for new projects.
PLATFORM = {
    "versions.tf": VERSIONS,
    "platform_providers.tf": "\n".join(
        block(
            'provider "aws"',
            {"alias": noun, "region": "eu-west-2"},
            block("assume_role", {"role_arn": f"arn:aws:iam::111122223333:role/{noun}-${{local.stage}}"}),
        )
        for noun in NOUNS[:6]
    ),
    "platform_data.tf": IDENTITY
    + "".join(data("aws_subnet", noun, {"tags": {"Name": f"{noun}-${{local.stage}}"}}) for noun in NOUNS[:20]),
    "platform_secrets.tf": "".join(
        data("aws_ssm_parameter", noun, {"name": f"/platform/{noun}"}) for noun in NOUNS[:3]
    ),
}
SHARED_INPUTS = "".join(
    block(f'variable "{name}"', {"type": Raw(kind)}) + "\n"
    for name, kind in [("name", "string"), ("stage", "string"), ("tags", "map(string)"), ("settings", "any")]
)


def topics(dice: Dice, count: int, callees: list[str]) -> Files:
    """The files that differ from one module to the next."""
    files: Files = {}
    names = [f"{dice.name()}.tf" for _ in range(count)]
    for name in names:
        parts = dice.choices(list(PARTS), list(PARTS.values()), k=dice.around(PARTS_IN_A_FILE))
        files[name] = "".join(plain.comment(dice) + part(dice) for part in parts)
        if dice.chance(FILES_WITH_A_MACHINE):
            files[name] += payloads.machine(dice, files)
    for source in callees:
        files[dice.choice(names)] += module_call(dice, source)
    return files


def module_call(dice: Dice, source: str) -> str:
    name = dice.name()
    inputs = {"name": label(name), "stage": Raw("local.stage"), "tags": Raw("local.tags")}
    inputs["settings"] = call("merge", Raw("local.settings"), plain.table(dice))
    if dice.chance(0.1):
        instances = call("toset", dice.sample(NOUNS, dice.randint(2, 4)))
        inputs = {"for_each": instances, **inputs, "name": "${local.name}-${each.key}"}
    return block(f'module "{name}"', {"source": source, **inputs}) + "\n"


def other_files(dice: Dice, count: int) -> Files:
    """Files that no payload reads."""
    kinds = ["docs/{}.md", "lambda/{}.py", "sql/{}.sql", "scripts/{}.sh", "{}.yml"]
    return {dice.choice(kinds).format(dice.name()): plain.comment(dice) * 12 for _ in range(count)}


def shared_module(dice: Dice, callees: list[str]) -> Files:
    variables = "".join(plain.variable(dice, dice.name()) for _ in range(dice.around(11)))
    inputs = {name: Raw(f"var.{name}") for name in ("name", "stage", "tags", "settings")}
    names = block("locals", inputs | policies.BY_STAGE)
    return {
        "versions.tf": VERSIONS,
        "variables.tf": SHARED_INPUTS + variables,
        "main.tf": f"{names}\n{IDENTITY}",
        "outputs.tf": "".join(plain.output(dice) for _ in range(dice.around(5.5))),
        "README.md": plain.comment(dice),
        **topics(dice, dice.around(3), callees),
    }


def root_module(dice: Dice, name: str, size: int, callees: list[str], stage_from: str | None = None) -> Files:
    """Its stage comes from one of three variable files, from a file that Terraform loads, or from the workspace."""
    source = stage_from or dice.choices(["environments", "automatic", "workspace"], [18, 22, 60])[0]
    stage = f'trimprefix(terraform.workspace, "{name}-")' if source == "workspace" else "var.stage"
    names = {
        "name": name.replace("_", "-") + ("-${local.stage}" if dice.chance(0.5) else ""),
        "stage": Raw(stage),
        "application": Raw('jsondecode(file("${path.module}/application.json"))'),
        "settings": Raw("local.application.accounts[local.stage]"),
        "tags": Raw("merge(local.application.tags, { stage = local.stage })"),
        **policies.BY_STAGE,
    }
    accounts = {
        stage: {**plain.table(dice), "office": {"site": stage[:4], "networks": [dice.cidr()]}} for stage in STAGES
    }
    application = {"tags": {"owner": dice.choice(NOUNS)}, "accounts": accounts}
    files = {
        **PLATFORM,
        "platform_backend.tf": block("terraform", {}, block('backend "s3"', {"bucket": "state", "key": name})),
        "platform_locals.tf": block("locals", names),
        "platform_variables.tf": block('variable "stage"', {"type": Raw("string")}) + plain.variable(dice, "owner"),
        "application.json": json.dumps(application, indent=2),
        **topics(dice, size, callees),
        **other_files(dice, dice.around(6)),
    }
    if source == "environments":
        files |= {f"envs/{stage}.tfvars": attributes({"stage": stage}) for stage in STAGES}
    if source == "automatic":
        files["stage.auto.tfvars"] = attributes({"stage": dice.choice(STAGES)})
    return files
