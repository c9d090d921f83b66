#!/usr/bin/env python3
"""Record what `aws_iam_policy_document` renders, for the tests to compare against without Terraform.

Needs `terraform` and `unshare` on PATH. The plan runs with no network and with made-up keys.
"""

import argparse
import json
import os
import random
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

ORACLE = Path(__file__).resolve().parent.parent / "testdata" / "oracle"
GENERATED = 100

PROVIDER = """provider "aws" {
  region                      = "eu-west-1"
  access_key                  = "made-up"
  secret_key                  = "made-up"
  skip_credentials_validation = true
  skip_metadata_api_check     = true
  skip_requesting_account_id  = true
}
"""

ACTIONS = ["s3:GetObject", "s3:Get*", "S3:List*", "kms:Decrypt", "*", "sts:AssumeRole", "ec2:&{odd}", "a:B", "a:b"]
RESOURCES = ["*", "arn:aws:s3:::b", "arn:aws:s3:::b/*", "arn:aws:s3:::b/&{aws:username}/*", "arn:aws:s3:::b/%", "é <&>"]
IDENTIFIERS = ["*", "111122223333", "arn:aws:iam::111122223333:root", "ec2.amazonaws.com", "a&{b}", "Z", "z"]
TYPES = ["AWS", "AWS", "Service", "Federated", "*"]
TESTS = ["StringEquals", "StringEquals", "Bool", "ForAnyValue:StringLike"]
VARIABLES = ["aws:SourceArn", "aws:SourceArn", "s3:prefix", "aws:&{tag}"]
VALUES: list[Any] = ["a", "b", "", "home/&{aws:username}", True, 5, 2.5, 'say "hi"\n']
SIDS = ["One", "Two", "Three", "with space", "Four"]


def some(rng: random.Random, pool: list[Any], least: int = 0) -> list[Any]:
    return rng.choices(pool, k=rng.choice([least, 1, 1, 2, 3]))


def hcl(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def block(name: str, lines: list[str], for_each: str | None = None) -> list[str]:
    if for_each is not None:
        return block(f'dynamic "{name}"', [f"for_each = {for_each}", *block("content", lines)])
    return [f"{name} {{", *(f"  {line}" for line in lines), "}"]


def statement(rng: random.Random, sid: str | None) -> list[str]:
    lines = [] if sid is None else [f"sid = {hcl(sid)}"]
    if rng.random() < 0.3:
        lines.append(f"effect = {hcl(rng.choice(['Allow', 'Deny', None]))}")
    for name, pool in [("actions", ACTIONS), ("resources", RESOURCES)]:
        if rng.random() < 0.9:
            lines.append(f"{rng.choice(['', '', '', 'not_'])}{name} = {hcl(some(rng, pool))}")
    for _ in range(rng.choice([0, 0, 1, 1, 3])):
        inner = [f"type = {hcl(rng.choice(TYPES))}", f"identifiers = {hcl(some(rng, IDENTIFIERS))}"]
        lines += block(rng.choice(["principals"] * 4 + ["not_principals"]), inner, rng.choice([None, None, "[1, 2]"]))
    for _ in range(rng.choice([0, 0, 1, 3])):
        inner = [f"test = {hcl(rng.choice(TESTS))}", f"variable = {hcl(rng.choice(VARIABLES))}"]
        lines += block("condition", [*inner, f"values = {hcl(some(rng, VALUES))}"])
    return lines


def written_statement(rng: random.Random, sid: str | None) -> dict[str, Any]:
    def one_or_list(pool: list[Any]) -> Any:
        return rng.choice(pool) if rng.random() < 0.4 else some(rng, pool)

    condition = rng.choice([rng.choice(VALUES), some(rng, ["b", "a", "&{x}"])])
    entries = {
        "Sid": sid,
        rng.choice(["Effect", "Effect", "effect"]): rng.choice(["Allow", "Deny", ""]),
        rng.choice(["Action", "NotAction"]): one_or_list(ACTIONS),
        "Resource": one_or_list(RESOURCES),
        "Principal": rng.choice(["*", {rng.choice(TYPES): one_or_list(IDENTIFIERS) for _ in range(2)}]),
        "Condition": {rng.choice(TESTS): {rng.choice(VARIABLES): condition, "k": "v"}},
        "Comment": "dropped",
    }
    return {key: value for key, value in entries.items() if rng.random() < 0.7}


def written_document(rng: random.Random, sids: list[str]) -> str:
    count = rng.randint(0, 2)
    own = [sids.pop() if sids and rng.random() < 0.7 else None for _ in range(count)]
    document: dict[str, Any] = {"Statement": [written_statement(rng, sid) for sid in own]}
    if rng.random() < 0.5:
        document["Version"] = rng.choice(["2008-10-17", "2012-10-17"])
    if rng.random() < 0.3:
        document["Id"] = rng.choice(["first", "second"])
    return f"jsonencode({hcl(document)})"


def document(rng: random.Random, index: int) -> list[str]:
    lines = []
    if rng.random() < 0.2:
        lines.append(f"policy_id = {hcl(rng.choice(['own', '']))}")
    if rng.random() < 0.4:
        sids = rng.sample(SIDS, len(SIDS))
        sources = [written_document(rng, sids) for _ in range(rng.randint(1, 2))]
        lines.append(f"source_policy_documents = [{', '.join(sources)}]")
    if rng.random() < 0.3:
        overrides = [written_document(rng, rng.sample(SIDS, len(SIDS)))]
        if index:
            overrides.append(f"data.aws_iam_policy_document.generated_{rng.randrange(index)}.json")
        lines.append(f"override_policy_documents = [{', '.join(overrides)}]")
    for sid in rng.sample(SIDS, rng.randint(0, 2)):
        if rng.random() < 0.2:
            for_each = rng.choice(["[]", '["x", "y"]', "{ b = 1, a = 2 }"])
            lines += block("statement", statement(rng, f"{sid}${{statement.key}}"), for_each)
        else:
            lines += block("statement", statement(rng, rng.choice([sid, sid, "", None])))
    return block(f'data "aws_iam_policy_document" "generated_{index}"', lines)


def terraform(arguments: list[str], folder: Path) -> str:
    environment = {
        "PATH": os.environ["PATH"],
        "CHECKPOINT_DISABLE": "1",
        "TF_CLI_CONFIG_FILE": os.devnull,
        "AWS_EC2_METADATA_DISABLED": "true",
    }
    command = ["unshare", "-n", "terraform", *arguments]
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(done.stderr)
    return done.stdout


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1, help="of the generated documents")
    parser.add_argument("--plugin-dir", type=Path, required=True, help="the folder that holds the aws provider")
    args = parser.parse_args()
    rng = random.Random(args.seed)
    lines = ["# Written by scripts/record-policy-oracle.py."]
    for index in range(GENERATED):
        lines += document(rng, index)
    (ORACLE / "policies" / "generated.tf").write_text("\n".join(lines) + "\n")
    with TemporaryDirectory() as scratch:
        folder = Path(shutil.copytree(ORACLE / "policies", Path(scratch, "module")))
        (folder / "provider.tf").write_text(PROVIDER)
        terraform(["init", f"-plugin-dir={args.plugin_dir.resolve()}"], folder)
        terraform(["plan", "-no-color", "-out=plan"], folder)
        plan = json.loads(terraform(["show", "-json", "plan"], folder))
    with (ORACLE / "policies.jsonl").open("w") as out:
        for source in plan["prior_state"]["values"]["root_module"]["resources"]:
            answers = {name: source["values"][name] for name in ["json", "minified_json"]}
            print(json.dumps({"address": source["address"], **answers}), file=out)


if __name__ == "__main__":
    main()
