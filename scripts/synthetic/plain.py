"""The bulk of a repository: blocks that hold no payload and no document."""

from .hcl import NOUNS, Dice, Raw, block, call, data, label, resource, tags


def sometimes_counted(dice: Dice) -> dict[str, object]:
    return {"count": Raw('local.stage == "production" ? 1 : 0')} if dice.chance(0.55) else {}


def firewall(dice: Dice) -> str:
    name = dice.name()
    group = {"name": label(name), "description": dice.sentence(), "tags": tags(name)}
    text = resource("aws_security_group", name, group)
    for _ in range(dice.around(3.5)):
        port = dice.randint(80, 9000)
        is_repeated = dice.chance(0.4)
        rule = {
            **({"for_each": call("toset", [dice.cidr(), dice.cidr()])} if is_repeated else {}),
            "security_group_id": Raw(f"aws_security_group.{name}.id"),
            "description": dice.sentence(),
            "ip_protocol": "tcp",
            "from_port": port,
            "to_port": port,
            "cidr_ipv4": Raw("each.value") if is_repeated else dice.cidr(),
        }
        text += resource("aws_vpc_security_group_ingress_rule", dice.name(), rule)
    return text


def alarm(dice: Dice) -> str:
    name = dice.name()
    values = {
        **sometimes_counted(dice),
        "alarm_name": label(name),
        "alarm_description": dice.sentence(),
        "namespace": "AWS/SQS",
        "metric_name": "ApproximateAgeOfOldestMessage",
        "statistic": dice.choice(["Average", "Maximum", "Sum"]),
        "comparison_operator": "GreaterThanOrEqualToThreshold",
        "threshold": dice.randint(1, 900),
        "period": 300,
        "evaluation_periods": dice.randint(1, 5),
        "dimensions": {"QueueName": label(name)},
        "tags": tags(name),
    }
    return resource("aws_cloudwatch_metric_alarm", name, values)


def record(dice: Dice) -> str:
    name = dice.name()
    values = {
        **sometimes_counted(dice),
        "zone_id": Raw(f"data.aws_route53_zone.{name}.zone_id"),
        "name": f"{label(name)}.${{local.stage}}.example.com",
        "type": "CNAME",
        "ttl": 300,
        "records": [f"{dice.choice(NOUNS)}.example.com"],
    }
    zone = data("aws_route53_zone", name, {"name": "${local.stage}.example.com", "private_zone": dice.chance(0.5)})
    return zone + resource("aws_route53_record", name, values)


def secret(dice: Dice) -> str:
    name = dice.name()
    values = {**sometimes_counted(dice), "name": label(name), "description": dice.sentence(), "tags": tags(name)}
    return resource("aws_secretsmanager_secret", name, values)


def remote_module(dice: Dice) -> str:
    """A call of a module that is not downloaded, as in a fresh checkout."""
    name = dice.name()
    values = {
        "source": "terraform-aws-modules/cloudwatch/aws//modules/log-group",
        "version": f"5.{dice.randint(1, 7)}.0",
        **sometimes_counted(dice),
        "name": label(name),
        "retention_in_days": dice.choice([30, 90, 400]),
        "tags": tags(name),
    }
    return block(f'module "{name}"', values) + "\n"


def table(dice: Dice) -> dict[str, object]:
    return {
        dice.name(): {
            "description": dice.sentence(),
            "instance_type": dice.choice(["t3.medium", "m6i.large"]),
            "volumes": {f"/dev/sd{letter}": {"size": dice.randint(20, 900), "type": "gp3"} for letter in "bc"},
            "networks": [dice.cidr() for _ in range(dice.around(2))],
        }
        for _ in range(dice.around(4))
    }


def local_values(dice: Dice) -> str:
    def value() -> object:
        if dice.chance(0.55):
            return table(dice)
        names = Raw(f'[for key, value in local.tags : lower("${{key}}-${{value}}") if key != "{dice.choice(NOUNS)}"]')
        return dice.choice([label(dice.choice(NOUNS)), dice.cidr(), names])

    return block("locals", {dice.name(): value() for _ in range(dice.around(4))}) + "\n"


def variable(dice: Dice, name: str) -> str:
    kind, default = dice.choice([("string", dice.choice(NOUNS)), ("number", 30), ("list(string)", [dice.cidr()])])
    return block(f'variable "{name}"', {"description": dice.sentence(), "type": Raw(kind), "default": default}) + "\n"


def output(dice: Dice) -> str:
    return block(f'output "{dice.name()}"', {"description": dice.sentence(), "value": label(dice.name())}) + "\n"


def comment(dice: Dice) -> str:
    return "".join(f"# {dice.sentence()}\n" for _ in range(dice.around(3)))
