"""Documents other than policies."""

from .hcl import NOUNS, Dice, Raw, block, call, label, resource, tags
from .policies import ACCOUNT

ROLE = f"arn:aws:iam::{ACCOUNT}:role/${{local.name}}"


def environment(dice: Dice) -> dict[str, str]:
    names = [dice.name() for _ in range(dice.around(5))]
    return {"STAGE": "${local.stage}", **{name.upper(): label(name) for name in names}}


def function(dice: Dice) -> str:
    name = dice.name()
    values = {
        "function_name": label(name),
        "filename": f"${{path.module}}/{name}.zip",
        "handler": "main.handler",
        "runtime": "python3.12",
        "role": ROLE,
        "timeout": dice.randint(3, 900),
        "tags": tags(name),
    }
    return resource("aws_lambda_function", name, values, block("environment", {"variables": environment(dice)}))


def event_rule(dice: Dice) -> str:
    name = dice.name()
    detail = {"bucket": {"name": [label(name)]}, "object": {"key": [{"prefix": f"{dice.choice(NOUNS)}/"}]}}
    pattern = {"source": ["aws.s3"], "detail-type": ["Object Created"], "detail": detail}
    rule = {"name": label(name), "description": dice.sentence(), "event_pattern": call("jsonencode", pattern)}
    target = {
        "rule": Raw(f"aws_cloudwatch_event_rule.{name}.name"),
        "arn": f"arn:aws:sqs:eu-west-2:{ACCOUNT}:{label(name)}",
        "input": call("jsonencode", {"job": name, "stage": Raw("local.stage"), "retries": dice.randint(1, 9)}),
    }
    return resource("aws_cloudwatch_event_rule", name, rule) + resource("aws_cloudwatch_event_target", name, target)


def container(dice: Dice) -> dict[str, object]:
    name = dice.name()
    logs = {"awslogs-group": label(name), "awslogs-region": "eu-west-2", "awslogs-stream-prefix": "ecs"}
    return {
        "name": name,
        "image": f"{ACCOUNT}.dkr.ecr.eu-west-2.amazonaws.com/{name}:1.{dice.randrange(40)}",
        "essential": True,
        "memory": dice.choice([256, 512, 1024]),
        "portMappings": [{"containerPort": dice.randint(3000, 9000), "protocol": "tcp"}],
        "environment": [{"name": key, "value": value} for key, value in environment(dice).items()],
        "logConfiguration": {"logDriver": "awslogs", "options": logs},
    }


def task(dice: Dice) -> str:
    name = dice.name()
    containers = call("jsonencode", [container(dice) for _ in range(dice.around(1.5))])
    values = {"family": label(name), "execution_role_arn": ROLE, "container_definitions": containers}
    return resource("aws_ecs_task_definition", name, values)


def widget(dice: Dice, row: int) -> dict[str, object]:
    metrics = [["AWS/SQS", "NumberOfMessagesSent", "QueueName", label(dice.name())] for _ in range(dice.around(2))]
    properties = {"title": dice.sentence(), "region": "eu-west-2", "period": 300, "metrics": metrics}
    return {"type": "metric", "x": 0, "y": 6 * row, "width": 12, "height": 6, "properties": properties}


def dashboard(dice: Dice) -> str:
    name = dice.name()
    body = call("jsonencode", {"widgets": [widget(dice, row) for row in range(dice.around(4))]})
    return resource("aws_cloudwatch_dashboard", name, {"dashboard_name": label(name), "dashboard_body": body})


def state_machine(dice: Dice) -> str:
    name = dice.name()
    steps = [dice.name() for _ in range(dice.around(4))]
    states: dict[str, object] = {"done": {"Type": "Succeed"}}
    for step, following in zip(steps, [*steps[1:], "done"], strict=True):
        arn = f"arn:aws:lambda:eu-west-2:{ACCOUNT}:function:{label(step)}"
        states[step] = {"Type": "Task", "Resource": arn, "Next": following}
    definition = call("jsonencode", {"StartAt": steps[0], "States": states})
    return resource("aws_sfn_state_machine", name, {"name": label(name), "role_arn": ROLE, "definition": definition})
