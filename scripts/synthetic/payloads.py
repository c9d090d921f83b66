"""Machines, and the sound scripts and cloud-configs that they boot with."""

from collections.abc import Mapping

from .hcl import NOUNS, Dice, Files, Raw, call, heredoc, label, resource, tags
from .policies import ACCOUNT

# In these steps, NOUN and NUMBER differ each time.
SHELL_STEPS = [
    'mkdir -p /opt/NOUN/releases\nchown -R root:root /opt/NOUN\necho "$(date -u +%FT%TZ) prepared NOUN" >>"$LOG"',
    "if ! id NOUN >/dev/null 2>&1; then\n  useradd --system --uid NUMBER --home-dir /opt/NOUN NOUN\nfi",
    'for attempt in 1 2 3; do\n  aws s3 cp "s3://${name}/NOUN.tar.gz" /tmp/NOUN.tar.gz && break\n'
    '  sleep "$((attempt * 5))"\ndone',
    "cat >/etc/NOUN.conf <<'CONF'\n[server]\nname = ${name}\nstage = ${stage}\nport = NUMBER\nCONF",
    'check_NOUN() {\n  local port="$1"\n  curl -fsS "http://localhost:$port/health" | grep -q ok\n}\n'
    'check_NOUN NUMBER || echo "NOUN is not ready" >>"$LOG"',
    'case "$(uname -m)" in\n  x86_64) ARCH=amd64 ;;\n  *) ARCH=arm64 ;;\nesac\necho "NOUN-$ARCH" >/etc/NOUN.build',
    "sed -i 's/^#\\?port=.*/port=NUMBER/' /etc/NOUN.conf\nsystemctl enable --now NOUN.service",
    'OWNER="${account}"\necho "NOUN belongs to $OWNER" | tee -a "$LOG"',
]
POWERSHELL_STEPS = [
    'New-Item -ItemType Directory -Force -Path "C:\\NOUN\\logs" | Out-Null',
    'if (-not (Test-Path "C:\\NOUN\\setup.msi")) {\n'
    '  Read-S3Object -BucketName "${name}" -Key "NOUN.msi" -File "C:\\NOUN\\setup.msi"\n}',
    'foreach ($port in @(NUMBER, 443)) {\n  New-NetFirewallRule -DisplayName "NOUN $port" -LocalPort $port\n}',
    'try {\n  Restart-Service -Name "NOUN"\n} catch {\n  Write-Output "NOUN failed in ${stage} of ${account}: $_"\n}',
]
CLOUD_CONFIG = """#cloud-config
hostname: ${name}
packages:
%{ for package in packages ~}
  - ${package}
%{ endfor ~}
write_files:
  - path: /opt/boot.sh
    permissions: "0755"
    content: |
      ${indent(6, script)}
runcmd:
  - /opt/boot.sh
"""
VARIABLES = {"name": Raw("local.name"), "stage": Raw("local.stage"), "account": ACCOUNT}


def steps(dice: Dice, choices: list[str], size: int) -> str:
    text = ""
    while len(text) < size:
        step = dice.choice(choices).replace("NOUN", dice.name()).replace("NUMBER", str(dice.randint(2000, 9000)))
        text += f"\n# {dice.sentence()}\n{step}\n"
    return text


def shell_script(dice: Dice, size: int) -> str:
    return "#!/bin/bash\nset -euo pipefail\nLOG=/var/log/boot.log\n" + steps(dice, SHELL_STEPS, size)


def template(files: Files, name: str, text: str, variables: Mapping[str, object]) -> Raw:
    files[f"templates/{name}"] = text
    used = {key: value for key, value in variables.items() if f"${{{key}}}" in text or key not in VARIABLES}
    return call("templatefile", f"${{path.module}}/templates/{name}", used)


def cloud_config(dice: Dice, files: Files, name: str, size: int) -> Raw:
    script = template(files, f"{name}.sh.tftpl", shell_script(dice, size), VARIABLES)
    variables = {"name": VARIABLES["name"], "packages": dice.sample(NOUNS, 3), "script": script}
    return template(files, f"{name}.yaml.tftpl", CLOUD_CONFIG, variables)


def payload(dice: Dice, files: Files, name: str) -> Raw:
    size = dice.choice([300, 900, 1600, 2700, 4500, 4600, 6000, 8500, 9500, 11000])
    style = dice.choices(["script", "cloud-config", "PowerShell", "heredoc"], [11, 4, 3, 2])[0]
    if style == "script":
        return template(files, f"{name}.sh.tftpl", shell_script(dice, size), VARIABLES)
    if style == "cloud-config":
        return cloud_config(dice, files, name, size * 3 // 4)
    if style == "PowerShell":
        text = f"<powershell>{steps(dice, POWERSHELL_STEPS, size)}</powershell>\n"
        return template(files, f"{name}.ps1.tftpl", text, VARIABLES)
    text = shell_script(dice, size // 4).replace("${account}", ACCOUNT)
    return heredoc(text.replace("${name}", "${local.name}").replace("${stage}", "${local.stage}"))


def machine(dice: Dice, files: Files) -> str:
    """Adds the templates that the machine reads to `files`."""
    name = dice.name()
    user_data = payload(dice, files, name)
    size = dice.choice(["t3.medium", "m6i.large", "r6i.xlarge"])
    if dice.chance(0.35) and not user_data.startswith("<<"):
        values = {"name_prefix": label(name), "instance_type": size, "user_data": call("base64encode", user_data)}
        return resource("aws_launch_template", name, values)
    count = {"count": dice.randint(2, 3)} if dice.chance(0.2) else {}
    image = f"ami-{dice.getrandbits(68):017x}"
    return resource(
        "aws_instance", name, {**count, "ami": image, "instance_type": size, "user_data": user_data, "tags": tags(name)}
    )


def bastion(dice: Dice) -> Files:
    """A machine whose files have fixed names: compute.tf, and templates/init.yaml.tftpl, which holds a script."""
    files: Files = {}
    user_data = call("base64gzip", cloud_config(dice, files, "init", 5000))
    values = {"name_prefix": label("bastion"), "user_data": user_data}
    return {**files, "compute.tf": resource("aws_launch_template", "bastion", values)}
