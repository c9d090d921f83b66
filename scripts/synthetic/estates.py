"""Roots that describe their servers in large maps, one for each stage, and hand them to one baseline module.

A real monorepo has only a few, but they take much of a scan: the workspace chooses the map, so every stage is
evaluated, and each server is converted to a type, reshaped, and passed to a module that is not downloaded.
"""

from . import payloads
from .hcl import NOUNS, Dice, Files, Raw, block, call, data, expression, resource
from .modules import SHARED_INPUTS, STAGES, VERSIONS, root_module
from .policies import ACCOUNT, grant

SERVERS_IN_A_STAGE = (10, 32)
POLICIES_IN_A_STAGE = 2
SERVERS_WITH_A_PAYLOAD = 0.03
ALARMS = 16


def optional(kind: str, default: object = None) -> Raw:
    return Raw(f"optional({kind})" if default is None else f"optional({kind}, {expression(default)})")


def map_of(attributes: dict[str, object]) -> Raw:
    return call("map", call("object", attributes))


def server_type() -> Raw:
    config = {
        "image": Raw("string"),
        "zone": optional("string", "eu-west-2a"),
        "subnet": optional("string", "private"),
        "policies": optional("list(string)", []),
        "user_data_raw": optional("string"),
    }
    instance = {"type": Raw("string"), "groups": Raw("list(string)"), "monitoring": optional("bool", True)}
    volume: dict[str, object] = {"size": Raw("number"), "type": optional("string", "gp3"), "iops": optional("number")}
    alarm = {
        "metric": Raw("string"),
        "threshold": Raw("number"),
        "description": optional("string"),
        "period": optional("number", 60),
        "statistic": optional("string", "Maximum"),
        "actions": optional("list(string)", []),
        "dimensions": optional("map(string)", {}),
    }
    return map_of(
        {
            "config": call("object", config),
            "instance": call("object", instance),
            "volumes": optional(map_of(volume), {}),
            "alarms": optional(map_of(dict(alarm)), {}),
            "tags": optional("map(string)", {}),
        }
    )


def baseline() -> Files:
    statement: dict[str, object] = {name: Raw("list(string)") for name in ("actions", "resources")}
    variables = block('variable "servers"', {"type": server_type()})
    variables += block('variable "policies"', {"type": call("map", call("list", call("object", statement)))})
    topics = "[for topic in alarm.actions : try(aws_sns_topic.this[topic].arn, topic)]"
    groups = "[for group in each.value.instance.groups : try(aws_security_group.this[group].id, group)]"
    server = {
        "source": "github.com/example/terraform-ec2-instance?ref=v4.2.1",
        "for_each": Raw("var.servers"),
        "name": "${var.name}-${each.key}",
        **{name: Raw(f"each.value.config.{name}") for name in ("image", "zone", "subnet", "user_data_raw")},
        "instance": call("merge", Raw("each.value.instance"), {"groups": Raw(groups)}),
        "volumes": Raw("each.value.volumes"),
        "policies": Raw("[for name in each.value.config.policies : try(aws_iam_policy.this[name].arn, name)]"),
        "alarms": Raw(f"{{ for key, alarm in each.value.alarms : key => merge(alarm, {{ actions = {topics} }}) }}"),
        "tags": Raw("merge(var.tags, each.value.tags)"),
    }
    named = {"for_each": call("toset", NOUNS[:8]), "name": "${var.name}-${each.key}"}
    content = block("content", {name: Raw(f"statement.value.{name}") for name in statement})
    statements = block('dynamic "statement"', {"for_each": Raw("each.value")}, content)
    for_each = {"for_each": Raw("var.policies")}
    policy = {**for_each, "name": named["name"], "policy": Raw("data.aws_iam_policy_document.this[each.key].json")}
    return {
        "versions.tf": VERSIONS,
        "variables.tf": SHARED_INPUTS + variables,
        "servers.tf": block('module "server"', server),
        "network.tf": resource("aws_security_group", "this", named) + resource("aws_sns_topic", "this", named),
        "policies.tf": data("aws_iam_policy_document", "this", for_each, statements)
        + resource("aws_iam_policy", "this", policy),
    }


def alarms(dice: Dice) -> dict[str, object]:
    return {
        dice.name(): {
            "metric": dice.choice(NOUNS),
            "threshold": dice.randint(1, 99),
            "description": dice.sentence(),
            "actions": dice.sample(NOUNS[:8], 2),
        }
        for _ in range(ALARMS)
    }


def server(dice: Dice, files: Files, policies: list[str]) -> Raw:
    config: dict[str, object] = {"zone": f"eu-west-2{dice.choice('abc')}", "policies": [dice.choice(policies)]}
    if dice.chance(SERVERS_WITH_A_PAYLOAD):
        script = payloads.shell_script(dice, 2000)
        config["user_data_raw"] = call(
            "base64encode", payloads.template(files, f"{dice.name()}.sh.tftpl", script, payloads.VARIABLES)
        )
    changes = {
        "config": call("merge", Raw("local.server.config"), config),
        "volumes": {f"/dev/sd{letter}": {"size": dice.randint(20, 900)} for letter in "bcde"[: dice.randint(1, 4)]},
        "tags": call("merge", Raw("local.server.tags"), {"description": dice.sentence()}),
    }
    return call("merge", Raw("local.server"), changes)


def statements(dice: Dice) -> list[object]:
    grants = [grant(dice) for _ in range(dice.randint(1, 3))]
    return [{"actions": each["Action"], "resources": each["Resource"]} for each in grants]


def estate(dice: Dice, name: str, size: int, callees: list[str], baseline_source: str) -> Files:
    files = root_module(dice, name, size, callees, stage_from="workspace")
    for stage in STAGES:
        policies = {dice.name(): statements(dice) for _ in range(POLICIES_IN_A_STAGE)}
        servers = {dice.name(): server(dice, files, list(policies)) for _ in range(dice.randint(*SERVERS_IN_A_STAGE))}
        files[f"locals_{stage}.tf"] = block("locals", {stage: {"servers": servers, "policies": policies}})
    defaults = {
        "config": {"image": f"{ACCOUNT}/base"},
        "instance": {"type": "r6i.xlarge", "groups": dice.sample(NOUNS[:8], 3)},
        "alarms": alarms(dice),
        "tags": {"backup": "daily", "tier": Raw("local.tier"), "audience": Raw("local.audience")},
    }
    stages = {stage: Raw(f"local.{stage}") for stage in STAGES}
    inputs = {name: Raw(f"local.{name}") for name in ("name", "stage", "tags", "settings")}
    inputs |= {name: Raw(f'lookup(local.stages[local.stage], "{name}", {{}})') for name in ("servers", "policies")}
    names = block("locals", {"server": defaults, "stages": stages})
    files["main.tf"] = names + block('module "baseline"', {"source": baseline_source, **inputs})
    return files
