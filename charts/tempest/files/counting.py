"""Selects and runs unittest's tests, and keeps a report on them for the operator."""

import itertools
import json
import re
import unittest
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

# The kubelet keeps no more of a termination message.
LONGEST_REPORT = 4096


@dataclass
class Report:
    path: Path
    passed: int = 0
    skipped: int = 0
    failures: list[str] = field(default_factory=list)

    def write(self, error: str = "") -> None:
        """Leaves out the last failures' names if they do not fit."""
        counts = {"passed": self.passed, "failed": len(self.failures), "skipped": self.skipped, "error": error[:1000]}
        names = list(self.failures)
        while len(text := json.dumps({**counts, "failures": names}, separators=(",", ":"))) > LONGEST_REPORT and names:
            names.pop()
        self.path.write_text(text)

    def fail(self, name: str, cause: str) -> None:
        self.failures.append(name)
        print(f"FAILED {name}\n{cause}")


def select(packages: list[str], include: list[str], exclude: list[str]) -> list[list[unittest.TestCase]]:
    """Returns by class the tests whose id has every pattern of include and none of exclude."""
    tests: list[unittest.TestCase] = []
    for package in packages:
        loader = unittest.TestLoader()
        tests += _flatten(loader.discover(package))
        if loader.errors:
            raise ImportError("\n".join(map(str, loader.errors)))
    chosen = [
        test
        for test in tests
        if all(re.search(pattern, test.id()) for pattern in include)
        and not any(re.search(pattern, test.id()) for pattern in exclude)
    ]
    return [list(group) for _, group in itertools.groupby(chosen, key=type)]


def _flatten(suite: Iterable[unittest.TestCase | unittest.TestSuite]) -> Iterator[unittest.TestCase]:
    for item in suite:
        if isinstance(item, unittest.TestSuite):
            yield from _flatten(item)
        else:
            yield item


def run_class(tests: list[unittest.TestCase], report: Report) -> None:
    """Counts each test once. If the class's set-up fails or skips, so do all its tests."""
    result = unittest.TestResult()
    unittest.TestSuite(tests).run(result)
    unexpected = [(test, "It was expected to fail.") for test in result.unexpectedSuccesses]
    failed, skipped = _by_subject(result.errors + result.failures + unexpected), _by_subject(result.skipped)
    for test in tests:
        name = re.sub(r"\[.*?]", "", test.id())
        subjects = (test.id(), "setUpClass", "setUpModule")
        if causes := [failed[subject] for subject in subjects if subject in failed]:
            report.fail(name, causes[0])
        elif reasons := [skipped[subject] for subject in subjects if subject in skipped]:
            report.skipped += 1
            print(f"skipped {name}: {reasons[0]}")
        else:
            report.passed += 1
            print(f"passed {name}")
    for subject in ("tearDownClass", "tearDownModule"):
        if subject in failed:
            report.fail(f"{type(tests[0]).__module__}.{type(tests[0]).__name__}.{subject}", failed[subject])


def _by_subject(outcomes: list[tuple[unittest.TestCase, str]]) -> dict[str, str]:
    """Indexes by a test's id, or by the name of a fixture, which unittest gives as "setUpClass (module.Class)"."""
    texts: dict[str, str] = {}
    for test, text in outcomes:
        # A subtest has its parent in test_case.
        subject = getattr(test, "test_case", test).id()
        if fixture := re.match(r"(setUp|tearDown)(Class|Module)(?= \()", subject):
            subject = fixture[0]
        texts[subject] = texts.get(subject, "") + text
    return texts
