#!/usr/bin/env python3
"""Write a seeded monorepo for benchmarks, with about 4,000 .tf files at scale 1 and no fault.

It is modelled on A, a real monorepo of the same size. About one root in six also has three environments, as roots in C
do. scripts/density.py measured this table, in which rates are for 1,000 .tf files. The last row depends on the machine
and on the build, and varies by a fifth between runs. It shows that A is the harder work of the two.

                                      This       A       B       C
modules per 1,000                       84      84     152     120
kB per 1,000                         3,001   3,010   1,923   2,649
resources per 1,000                  2,290   2,140     648   2,429
data sources per 1,000               1,467   1,433     424     827
variables per 1,000                    698     706   3,607   1,622
outputs per 1,000                      211     223     635     336
module calls per 1,000                 323     332     330     531
count or for_each per 1,000            838     874     382     544
policy data sources per 1,000          155     147      63     298
policies in jsonencode per 1,000       124     118      28      10
policies in heredocs per 1,000          40      38      63       3
statements per 1,000                   616     610     324     584
other jsonencode per 1,000              81      87      11     138
locals per 1,000                     1,615   1,450     971     539
local module calls per 1,000           115     124       1     165
folders per 1,000                      210     185     226     346
called modules per 1,000                41      40       1      30
.tfvars files per 1,000                 31      42      30     195
other files per 1,000                  335     378     436     892
documents read per 1,000               902     825     217     436
payloads read per 1,000                 66      59       3      65
documents with holes per 1,000         598     482     134     321
.tf files                            4,051   4,099   1,085     399
most calls of one module                30      42       1      27
mean size of a document                433     421     718     514
mean size of a payload               4,540   5,171     186     194
processor ms for a scan, per MB         76     110      41     114

A  ministryofjustice/modernisation-platform-environments at 0a0278d907
B  binbashar/le-tf-infra-aws at c272ae174d
C  alphagov/govuk-infrastructure at d9b7454f26
"""

import argparse
from pathlib import Path

from synthetic import estates, modules, payloads, policies
from synthetic.hcl import Dice, write_files

# The work differs much from seed to seed. This one comes close to A.
SEED = 2
ROOTS = 176
SHARED_MODULES = 164
# So many of the roots also call the baseline module.
ESTATES = 12
# A payload is unknown in each estate, for a workspace that names no stage, and in the baseline module on its own.
UNKNOWN_PAYLOADS = ESTATES + 1
FILES_IN_A_ROOT = 10
CALLS_FROM_ROOTS = 400
# A shared module may call one of this many, which call none.
BASIC_MODULES = 60
# The numbers in names have six digits in each of ten divisions, so the divisions are equally large.
FIRST_SERIAL = 100_000
NAMES_IN_A_DIVISION = 90_000
# A root of the usual size, for the benchmarks that need one module.
SAMPLE_ROOT = "division_0/roots/bastion"
ROLES_IN_THE_SAMPLE = 6


def write_division(folder: Path, dice: Dice) -> None:
    shared = [dice.name() for _ in range(SHARED_MODULES)]
    for index, name in enumerate(shared):
        calls = dice.choice([0, 0, 1, 1]) if index >= BASIC_MODULES else 0
        callees = [f"../{callee}" for callee in dice.sample(shared[:BASIC_MODULES], calls)]
        write_files(folder / "modules" / name, modules.shared_module(dice, callees))

    # Every shared module is called, and a few are called often.
    dice.shuffle(shared)
    popularity = [1 / rank for rank in range(1, SHARED_MODULES + 1)]
    calls_to_place = shared + dice.choices(shared, popularity, k=CALLS_FROM_ROOTS - SHARED_MODULES)
    sizes = [dice.around(FILES_IN_A_ROOT) for _ in range(ROOTS)]
    sources: list[list[str]] = [[] for _ in sizes]
    for callee in calls_to_place:
        dice.choices(sources, [size**2 for size in sizes])[0].append(f"../../modules/{callee}")
    write_files(folder / "modules/baseline", estates.baseline())
    for index, (size, callees) in enumerate(zip(sizes, sources, strict=True)):
        name = dice.name()
        if index < ESTATES:
            files = estates.estate(dice, name, size, callees, "../../modules/baseline")
        else:
            files = modules.root_module(dice, name, size, callees)
        write_files(folder / "roots" / name, files)


def write(root: Path, scale: int = 1, seed: int = SEED) -> None:
    """Each step of scale adds a division, with the shape of the first and names of its own.

    So ten times the scale is ten times the work, and little of one division's work can be used for another.
    """
    (root / ".git").mkdir(parents=True)
    (root / ".gitignore").write_text(".terraform/\n*.tfstate\n")
    for division in range(scale):
        dice = Dice(seed)
        dice.serial = FIRST_SERIAL + division * NAMES_IN_A_DIVISION
        write_division(root / f"division_{division}", dice)
    dice = Dice(seed)
    sample = modules.root_module(dice, "bastion", FILES_IN_A_ROOT, [])
    sample |= payloads.bastion(dice)
    sample["iam.tf"] = "".join(policies.role(dice) for _ in range(ROLES_IN_THE_SAMPLE))
    write_files(root / SAMPLE_ROOT, sample)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--scale", type=int, default=1)
    parser.add_argument("--seed", type=int, default=SEED)
    args = parser.parse_args()
    write(args.folder, args.scale, args.seed)
