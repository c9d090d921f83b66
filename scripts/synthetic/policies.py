"""IAM policies that AWS would accept, in the three ways that people write them."""

import json
from typing import Any

from .hcl import Dice, Raw, block, call, data, expression, heredoc, label, resource, tags

ACCOUNT = "${data.aws_caller_identity.current.account_id}"
SERVICES = {
    "s3": ("arn:aws:s3:::NAME/*", "GetObject PutObject DeleteObject GetObjectVersion PutObjectAcl GetObjectTagging"),
    "sqs": ("arn:aws:sqs:eu-west-2:ACCOUNT:NAME", "SendMessage ReceiveMessage DeleteMessage GetQueueAttributes"),
    "kms": ("arn:aws:kms:eu-west-2:ACCOUNT:alias/NAME", "Encrypt Decrypt ReEncrypt* GenerateDataKey* DescribeKey"),
    "logs": ("arn:aws:logs:eu-west-2:ACCOUNT:log-group:NAME:*", "CreateLogStream PutLogEvents DescribeLogStreams"),
    "ssm": ("arn:aws:ssm:eu-west-2:ACCOUNT:parameter/NAME/*", "GetParameter GetParameters PutParameter"),
    "glue": ("arn:aws:glue:eu-west-2:ACCOUNT:table/NAME/*", "GetTable GetTables GetPartitions UpdateTable CreateTable"),
    "ec2": ("*", "DescribeInstances DescribeVolumes DescribeTags CreateSnapshot CreateTags DescribeSubnets"),
}
TRUSTED = "ec2 lambda ecs-tasks events states glue scheduler firehose backup dms".split()
# Names often differ by stage. Where the stage is unknown, each condition in them multiplies a policy's variants.
SUFFIXES = ["", "", "-${local.tier}", "-${local.audience}", "-${local.settings.office.site}"]
BY_STAGE = {
    "tier": Raw('local.stage == "production" ? "live" : "trial"'),
    "audience": Raw('local.stage == "development" ? "team" : "public"'),
}

Statement = dict[str, Any]


def grant(dice: Dice) -> Statement:
    service = dice.choice(list(SERVICES))
    arn, actions = SERVICES[service][0], SERVICES[service][1].split()
    names = [label(dice.name()) + dice.choice(SUFFIXES) for _ in range(1 if arn == "*" else dice.around(1.6))]
    statement: Statement = {
        "Sid": "Allow" + dice.name().title().replace("_", ""),
        "Effect": "Allow",
        "Action": [f"{service}:{action}" for action in dice.sample(actions, dice.randint(2, len(actions)))],
        "Resource": [arn.replace("ACCOUNT", ACCOUNT).replace("NAME", name) for name in names],
    }
    if dice.chance(0.1):
        statement["Condition"] = {"IpAddress": {"aws:SourceIp": Raw("local.settings.office.networks")}}
    elif dice.chance(0.1):
        statement["Condition"] = {"StringEquals": {"aws:PrincipalTag/stage": ["${local.stage}"]}}
    return statement


def trust(service: str) -> Statement:
    return {"Effect": "Allow", "Action": ["sts:AssumeRole"], "Principal": {"Service": [f"{service}.amazonaws.com"]}}


def statement_block(statement: Statement, is_optional: bool = False) -> str:
    names = {"Sid": "sid", "Effect": "effect", "Action": "actions", "Resource": "resources"}
    values = {name: statement[key] for key, name in names.items() if key in statement}
    blocks = [
        block("principals", {"type": kind, "identifiers": identifiers})
        for kind, identifiers in statement.get("Principal", {}).items()
    ]
    for test, comparisons in statement.get("Condition", {}).items():
        blocks += [block("condition", {"test": test, "variable": k, "values": v}) for k, v in comparisons.items()]
    if is_optional:
        condition = Raw('local.stage == "production" ? [1] : []')
        return block('dynamic "statement"', {"for_each": condition}, block("content", values, *blocks))
    return block("statement", values, *blocks)


def policy(dice: Dice, statements: list[Statement]) -> tuple[str, Raw]:
    """The data source that a policy needs, if any, and its expression."""
    document = {"Version": "2012-10-17", "Statement": statements}
    style = dice.choices(["data source", "jsonencode", "heredoc"], [147, 118, 38])[0]
    if style == "heredoc" and not any("IpAddress" in statement.get("Condition", {}) for statement in statements):
        return "", heredoc(json.dumps(document, indent=2))
    if style != "data source":
        if len(statements) > 1 and dice.chance(0.2):
            optional = Raw(f'local.stage == "production" ? {expression(statements[-1:])} : []')
            document["Statement"] = call("concat", statements[:-1], optional)
        return "", call("jsonencode", document)
    name = dice.name()
    blocks = [statement_block(statement, index > 0 and dice.chance(0.1)) for index, statement in enumerate(statements)]
    return data("aws_iam_policy_document", name, {}, *blocks), Raw(f"data.aws_iam_policy_document.{name}.json")


def role(dice: Dice) -> str:
    name = dice.name()
    text, trusted = policy(dice, [trust(dice.choice(TRUSTED))])
    text += resource("aws_iam_role", name, {"name": label(name), "assume_role_policy": trusted, "tags": tags(name)})
    for _ in range(dice.choice([1, 1, 2])):
        text += permissions(dice, f"aws_iam_role.{name}")
    return text


def permissions(dice: Dice, owner: str) -> str:
    name = dice.name()
    text, document = policy(dice, [grant(dice) for _ in range(min(dice.around(2.7), 10))])
    if dice.chance(0.3):
        values = {"name": label(name), "role": Raw(f"{owner}.id"), "policy": document}
        return text + resource("aws_iam_role_policy", name, values)
    text += resource("aws_iam_policy", name, {"name": label(name), "description": dice.sentence(), "policy": document})
    attachment = {"role": Raw(f"{owner}.name"), "policy_arn": Raw(f"aws_iam_policy.{name}.arn")}
    return text + resource("aws_iam_role_policy_attachment", name, attachment)


def bucket(dice: Dice) -> str:
    name = dice.name()
    arn = f"${{aws_s3_bucket.{name}.arn}}"
    deny = {
        "Effect": "Deny",
        "Action": ["s3:*"],
        "Resource": [arn, f"{arn}/*"],
        "Principal": {"AWS": ["*"]},
        "Condition": {"Bool": {"aws:SecureTransport": ["false"]}},
    }
    reader = {"AWS": [f"arn:aws:iam::{ACCOUNT}:role/{label(dice.name())}"]}
    read = {"Effect": "Allow", "Action": ["s3:GetObject"], "Resource": [f"{arn}/*"], "Principal": reader}
    text, document = policy(dice, [deny, read][: dice.randint(1, 2)])
    text += resource("aws_s3_bucket", name, {"bucket": label(name), "tags": tags(name)})
    values = {"bucket": Raw(f"aws_s3_bucket.{name}.id"), "policy": document}
    return text + resource("aws_s3_bucket_policy", name, values)


def key(dice: Dice) -> str:
    name = dice.name()
    everything = {"Effect": "Allow", "Resource": ["*"]}
    owner = {**everything, "Action": ["kms:*"], "Principal": {"AWS": [f"arn:aws:iam::{ACCOUNT}:root"]}}
    user = {**trust(dice.choice(TRUSTED)), **everything, "Action": ["kms:Decrypt", "kms:GenerateDataKey*"]}
    text, document = policy(dice, [owner, user])
    values = {"description": dice.sentence(), "enable_key_rotation": True, "policy": document, "tags": tags(name)}
    return text + resource("aws_kms_key", name, values)
