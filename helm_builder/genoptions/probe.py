"""Prints a service's options and policy rules as JSON. Usage: POLICY_NAMESPACE OPTION_NAMESPACE..."""

import json
import os
import sys
import tempfile

from oslo_config import generator
from oslo_policy import generator as policy_generator


def describe(kind):
    """Stands in for the generator's name of a type, which hides the type of items, patterns and letter case."""
    item = getattr(kind, "item_type", None) or getattr(kind, "value_type", None)
    regex = getattr(kind, "regex", None)
    return {
        "class": type(kind).__name__,
        "item": item and describe(item),
        "min": getattr(kind, "min", None),
        "max": getattr(kind, "max", None),
        "choices": [choice for choice in getattr(kind, "choices", None) or () if choice is not None],
        "ignoreCase": getattr(kind, "ignore_case", False),
        "regex": regex and regex.pattern,
        "maxLength": getattr(kind, "max_length", None),
        "schemes": getattr(kind, "schemes", None),
        "bounds": getattr(kind, "bounds", False),
        "quotes": getattr(kind, "quotes", False),
    }


def options(namespaces):
    build_entry = generator._build_entry

    def entry(opt, *args):
        return {**build_entry(opt, *args), "type": describe(opt.type), "multi": opt.multi, "preset": bool(opt.default)}

    generator._build_entry = entry
    with tempfile.NamedTemporaryFile("r") as output:
        generator.main(["--format=json", "--output-file", output.name] + ["--namespace=" + n for n in namespaces])
        return json.load(output)["options"]


def rules(namespace):
    """Reads what the sample generator prints, whose own output has old names only in wrapped comments."""
    return [
        {
            "name": rule.name,
            "check": rule.check_str,
            "deprecated": rule.deprecated_for_removal,
            "was": rule.deprecated_rule.name if rule.deprecated_rule else "",
        }
        for rule in policy_generator.get_policies_dict([namespace])[namespace]
    ]


policy_namespace, *option_namespaces = sys.argv[1:]
# Some limits follow the number of CPUs, which must not be that of this machine.
os.cpu_count = lambda: 1024
# Services parse the command line when they are imported.
del sys.argv[1:]
json.dump({"groups": options(option_namespaces), "rules": rules(policy_namespace) if policy_namespace else []}, sys.stdout)
