#!/usr/bin/env python3
"""Write a seeded monorepo for benchmarks, with about 4,000 .tf files at scale 1 and no fault.

It is modelled on A, the real monorepo of the same size. One root in five also has three environments, as roots in C
and E do. scripts/density.py measured this table, in which rates are for 1,000 .tf files.

                                      This       A       B       C       D       E
.tf files                            4,245   4,099   1,085     399   1,801     206
modules per 1,000                       81      84     152     120     150     131
kB per 1,000                         3,049   3,010   1,923   2,649   2,707   5,592
resources per 1,000                  2,260   2,140     648   2,429     313   6,636
data sources per 1,000               1,439   1,433     424     827     239     481
variables per 1,000                    634     706   3,607   1,622   4,570   1,932
outputs per 1,000                      198     223     635     336     790     684
module calls per 1,000                 330     332     330     531     687     204
policy data sources per 1,000          145     147      63     298      54     330
policies in jsonencode per 1,000       129     118      28      10       1     155
policies in heredocs per 1,000          35      38      63       3       1     117
statements per 1,000                   600     610     324     584     109   1,816
other jsonencode per 1,000              75      87      11     138      63      39
locals per 1,000                     1,675   1,450     971     539   1,163     248
local module calls per 1,000           115     124       1     165     139       0
.tfvars files per 1,000                 38      42      30     195       4      15
other files per 1,000                  381     378     436     892     283   1,626
documents read per 1,000               840     825     217     459      39     704
payloads read per 1,000                 62      59       3      65       5       5
most calls of one module                52      42       1      27     163       0
mean size of a document                442     421     718     541     362   1,734
mean size of a payload               6,606   5,171     186     194     696     717

A  ministryofjustice/modernisation-platform-environments at 0a0278d907
B  binbashar/le-tf-infra-aws at c272ae174d
C  alphagov/govuk-infrastructure at d9b7454f26
D  cloudposse/terraform-aws-components at a10df84fcd
E  cds-snc/notification-terraform at c446304ce2
"""

import argparse
from pathlib import Path

from synthetic import modules, payloads
from synthetic.hcl import Dice, write_files

ROOTS = 180
SHARED_MODULES = 164
FILES_IN_A_ROOT = 10
CALLS_FROM_ROOTS = 440
# A shared module may call one of this many, which call none.
BASIC_MODULES = 60
# A root of the usual size, for the benchmarks that need one module.
SAMPLE_ROOT = "division_0/roots/bastion"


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
    for size, callees in zip(sizes, sources, strict=True):
        name = dice.name()
        write_files(folder / "roots" / name, modules.root_module(dice, name, size, callees))


def write(root: Path, scale: int = 1, seed: int = 1) -> None:
    """Each step of scale adds a division, with roots and shared modules of its own."""
    (root / ".git").mkdir(parents=True)
    (root / ".gitignore").write_text(".terraform/\n*.tfstate\n")
    dice = Dice(seed)
    for division in range(scale):
        write_division(root / f"division_{division}", dice)
    sample = modules.root_module(dice, "bastion", FILES_IN_A_ROOT, [])
    write_files(root / SAMPLE_ROOT, sample | payloads.bastion(dice))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--scale", type=int, default=1)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    write(args.folder, args.scale, args.seed)
