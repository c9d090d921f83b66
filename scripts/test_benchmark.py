"""Tests of the benchmark's parts that time nothing."""

import re
import unittest
from pathlib import Path

import density
from measure import cases, growth, markdown
from measure.bench import PROJECT, Bench
from measure.timing import Timing, summarise
from synthetic import hcl, modules
from synthetic.hcl import Dice, Raw


class Cases(unittest.TestCase):
    def test_settings_and_files_are_told_apart(self) -> None:
        text = "Intro\n\n=== one\nsays: a: b\nsays: c\nnew setting: 1\nlocals {}\n--- t\nkey: value\n"
        text += "=== two\n--- a/b.tf\nx\n"
        settings = {"says": ["a: b", "c"], "new setting": ["1"]}
        first = cases.Case("one", settings, {"main.tf": "locals {}\n", "t": "key: value\n"})
        self.assertEqual(cases.parse(text), [first, cases.Case("two", {}, {"a/b.tf": "x\n"})])

    def test_repeats_are_numbered(self) -> None:
        self.assertEqual(cases.expand("<repeat 2>a<n+1>=a<n><CR>\n</repeat>."), "a1=a0\r\na2=a1\r\n.")

    def test_a_repeat_may_hold_files(self) -> None:
        [case] = cases.parse("=== many\n<repeat 2>--- f<n>\nnext <n+1>\n</repeat>")
        self.assertEqual(case.files, {"f0": "next 1\n", "f1": "next 2\n"})

    def test_every_hostile_case_says_something_and_has_files(self) -> None:
        for case in cases.parse((PROJECT / "testdata/hostile.txt").read_text()):
            self.assertIn("says", case.settings, case.title)
            self.assertTrue(case.files, case.title)


class Timings(unittest.TestCase):
    def test_the_first_run_counts_only_if_it_is_alone(self) -> None:
        cold = Timing(9, 90, 0)
        self.assertEqual(summarise([cold, Timing(1, 30, 2), Timing(5, 10, 2), Timing(2, 20, 2)]), Timing(2, 30, 2, 3))
        self.assertEqual(summarise([cold]), cold)

    def test_a_crash_in_any_run_is_kept(self) -> None:
        self.assertEqual(summarise([Timing(1, 1, 139), Timing(1, 1, 0)]).status, 139)

    def test_start_up_does_not_hide_growth(self) -> None:
        self.assertEqual(growth.growth_ratio(11, 110, start_up=10), "10.0 (100)")
        self.assertEqual(growth.growth_ratio(10, 30, start_up=10), "3.0")

    def test_durations_have_a_fitting_unit(self) -> None:
        self.assertEqual([*map(markdown.duration, (0.00456, 1.2344, 44.52))], ["4.6 ms", "1,234 ms", "44.5 s"])


class Answers(unittest.TestCase):
    def test_a_program_that_prints_no_report_fails_the_run(self) -> None:
        bench = Bench("true", Path(), [])
        bench.check_work(PROJECT / "scripts", {"payloads": 1})
        no_report, wrong_counts = bench.failures
        self.assertEqual(no_report, "scripts gave no report")
        self.assertIn("'payloads': 0", wrong_counts)


class Generation(unittest.TestCase):
    def test_strings_are_quoted_and_expressions_are_not(self) -> None:
        text = hcl.block("locals", {"a": "b", "long": [Raw("var.c"), True], "map": {"d:e": 1}})
        self.assertEqual(text, 'locals {\n  a    = "b"\n  long = [var.c, true]\n  map  = {\n    "d:e" = 1\n  }\n}\n')

    def test_the_seed_decides_the_text(self) -> None:
        first, again, other = (modules.root_module(Dice(seed), "shop", 5, []) for seed in (1, 1, 2))
        self.assertEqual(first, again)
        self.assertNotEqual(first, other)

    def test_a_module_has_the_templates_that_it_reads(self) -> None:
        files = modules.topics(Dice(1), 200, [])
        read = set(re.findall(r'templatefile\("\$\{path.module\}/([^"]+)', "".join(files.values())))
        self.assertTrue(read)
        self.assertEqual(read, {name for name in files if name.startswith("templates/")})


class Density(unittest.TestCase):
    def test_policies_are_counted_apart_from_other_json(self) -> None:
        statements = [{"Effect": "Allow"}, {"Effect": "Deny"}]
        text = (
            hcl.resource("aws_iam_policy", "a", {"policy": hcl.call("jsonencode", {"Statement": statements})})
            + hcl.data("aws_iam_policy_document", "b", {}, hcl.block("statement", {"effect": "Allow"}))
            + hcl.block("locals", {"c": hcl.call("jsonencode", {"nested": 1}), "d": 2})
        )
        expected = {
            "resources": 1,
            "data sources": 1,
            "policy data sources": 1,
            "policies in jsonencode": 1,
            "statements": 3,
            "other jsonencode": 1,
            "locals": 2,
        }
        self.assertEqual(+density.count_text(text), expected)
