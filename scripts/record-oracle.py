#!/usr/bin/env python3
"""Record what Terraform computes, for the tests to compare against without Terraform.

Needs `terraform` and `tofu` on PATH. Only local functions and the cloudinit provider are run.
"""

import argparse
import base64
import gzip
import json
import os
import random
import shutil
import subprocess
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

ORACLE = Path(__file__).resolve().parent.parent / "testdata" / "oracle"
FAILED = "failed"


@dataclass(frozen=True)
class Question:
    expression: str
    program: str = "terraform"
    # The content of the file that the expression reads as TEMPLATE.
    template: str | None = None


def written() -> list[Question]:
    questions, program = [], "terraform"
    for line in (ORACLE / "expressions.txt").read_text().splitlines():
        if line == "[tofu]":
            program = "tofu"
        elif line and not line.startswith("#"):
            texts = line.replace("<LF>", "\n").replace("<CR>", "\r").split(" ;; ")
            questions += [Question(text, program) for text in texts]
    return questions


def quoted(text: str) -> str:
    escaped = "".join(c if " " <= c <= "~" and c not in '"\\' else f"\\U{ord(c):08x}" for c in text)
    return '"' + escaped.replace("\\U0000000a", "\\n") + '"'


def formats() -> list[Question]:
    verbs = "v #v 8v t s 6s -6s 06s .2s q 9q d 05d +d -5d .3d x #X #o b f .0f 8.2f 08.1f -08.1f e .2E g .3g G".split()
    values = ["0", "-42", "1234567", "2.5", "0.00001234", "1e25", '"héllo"', '"7"', "true", "null", '[1, "a"]']
    return [Question(f'format("%{verb}|", {value})') for verb, value in product(verbs, values)]


def yaml_strings(rng: random.Random) -> list[Question]:
    common = ["word", "a longer run of words", " ", " ", "\n", "x" * 45]
    rare = ["  ", "\n\n", "\t", "\r\n", '"', "\\", "é", "😀", ": ", "#", "\u00a0", "\u2028", "\ufeff", "\x07", "\x85"]
    shapes = ["{}", "{{ key = {} }}", "[{}, 1]", "{{ a = [{{ b = {} }}] }}", "{{ ({}) = 1 }}"]

    def text() -> str:
        return "".join(rng.choice(rare if rng.random() < 0.1 else common) for _ in range(rng.randint(0, 14)))

    return [Question(f"yamlencode({rng.choice(shapes).format(quoted(text()))})") for _ in range(250)]


def template(rng: random.Random, literals: list[str], prefix: str, depth: int = 0) -> str:
    def sequence(opening: str, inside: str) -> str:
        return f"{opening}{rng.choice(['', '', '~'])} {inside} {rng.choice(['', '', '~'])}}}"

    def body() -> str:
        return template(rng, literals, prefix, depth + 1)

    parts = []
    for _ in range(rng.randint(1, 7 - 2 * depth)):
        kind = rng.random()
        if kind < 0.65 or depth == 2:
            parts.append(rng.choice(literals))
        elif kind < 0.8:
            parts.append(sequence("${", f"{prefix}x"))
        elif kind < 0.92:
            otherwise = sequence("%{", "else") + body() if rng.random() < 0.4 else ""
            parts.append(
                sequence("%{", f"if {prefix}{rng.choice('tf')}") + body() + otherwise + sequence("%{", "endif")
            )
        else:
            parts.append(sequence("%{", f"for v in {prefix}l") + body() + sequence("%{", "endfor"))
    return "".join(parts)


def templates(rng: random.Random) -> list[Question]:
    plain = ["a", "b c", " ", "  ", "\t", "$${x}", "%%{y}", "$a", "% ", "$$ ", "é"]
    lines = plain + ["\n", "\n", "\n  ", "\n    ", "\r\n  ", " \n", "\\n", '"', "$x\n"]
    variables = "{ x = local.x, t = true, f = false, l = local.l }"
    questions = []
    for _ in range(150):
        heredoc = f"{rng.choice(['<<', '<<-', '<<-'])}EOT\n  {template(rng, lines, 'local.')}\n  EOT\n"
        questions.append(Question(heredoc))
        questions.append(Question(f"templatefile(TEMPLATE, {variables})", template=template(rng, lines, "")))
        questions.append(Question('"' + template(rng, plain + ["\\n", "\\n  ", '\\"', "\\\\"], "local.") + '"'))
    return questions


def run(arguments: list[str], folder: Path, text: str = "") -> str:
    environment = {**os.environ, "CHECKPOINT_DISABLE": "1", "TF_CLI_CONFIG_FILE": os.devnull}
    done = subprocess.run(arguments, cwd=folder, input=text, env=environment, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(done.stderr)
    return done.stdout


def console(program: str, folder: Path, expression: str) -> list[str]:
    printed = run([program, "console", "-no-color"], folder, f"base64encode(jsonencode({expression}))")
    answers: list[str] = json.loads(base64.b64decode(printed.splitlines()[-1].strip('"')))
    return answers


def ask(program: str, questions: list[Question]) -> list[str]:
    """Each answer is the expression's `jsonencode`, or FAILED."""
    with TemporaryDirectory() as scratch:
        folder = Path(shutil.copytree(ORACLE / "module", Path(scratch, "module")))
        lines = []
        for index, question in enumerate(questions):
            if question.template is not None:
                (folder / f"{index}.generated").write_bytes(question.template.encode())
            expression = question.expression.replace("TEMPLATE", f'"{index}.generated"')
            lines.append(f'try(jsonencode({expression}), "{FAILED}"),\n')
        (folder / "questions.tf").write_bytes(("locals {\nanswers = [\n" + "".join(lines) + "]\n}\n").encode())
        return console(program, folder, "local.answers")


def record_expressions(seed: int) -> None:
    rng = random.Random(seed)
    questions = list(dict.fromkeys(written() + formats() + yaml_strings(rng) + templates(rng)))
    with (ORACLE / "answers.jsonl").open("w") as out:
        for program in ["terraform", "tofu"]:
            own = [question for question in questions if question.program == program]
            for question, answer in zip(own, ask(program, own), strict=True):
                record = {"expression": question.expression, "template": question.template, "answer": answer}
                print(json.dumps({key: value for key, value in record.items() if value is not None}), file=out)


def record_cloudinit(plugins: Path) -> None:
    """Each output's text, with gzip taken off since its bytes depend on the Go release."""
    with TemporaryDirectory() as scratch:
        folder = Path(shutil.copytree(ORACLE / "cloudinit", Path(scratch, "module")))
        run(["terraform", "init", f"-plugin-dir={plugins.resolve()}"], folder)
        run(["terraform", "apply", "-auto-approve"], folder)
        outputs = json.loads(run(["terraform", "output", "-json"], folder))
    texts = {name: output["value"] for name, output in outputs.items()}
    for name in [name for name in texts if name.startswith("gzip")]:
        texts[name] = gzip.decompress(base64.b64decode(texts[name])).decode()
    (ORACLE / "cloudinit.json").write_text(json.dumps(texts, indent=2) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1, help="of the generated questions")
    parser.add_argument("--plugin-dir", type=Path, help="also record the cloudinit provider found in this folder")
    args = parser.parse_args()
    record_expressions(args.seed)
    if args.plugin_dir:
        record_cloudinit(args.plugin_dir)


if __name__ == "__main__":
    main()
