"""Print evaluation/bundle/required/N.json: the keys of the results in the checkout that this runs in.

Usage: python -m tests.released.list_keys > evaluation/bundle/required/N.json
"""

import json
from collections import defaultdict

from tests.evaluation.test_round_presentation import ROUNDS, stored

ESTIMATE = {"value", "low", "high", "n", "method", "reason"}
BY_NAME = {"/tools", "/models", "/gains", "/tied_at_cut", "/finding/tools", "/finding/models"}


def collect(value, pattern, found):
    if isinstance(value, list):
        for item in value:
            collect(item, pattern, found)
    elif isinstance(value, dict) and value.keys() != ESTIMATE:
        for key, item in value.items():
            name = "*" if pattern in BY_NAME else key
            found[pattern].add(name)
            collect(item, f"{pattern}/{name}", found)


def main():
    by_method = defaultdict(lambda: defaultdict(set))
    for name in ROUNDS:
        collect(stored(name), "", by_method[stored(name)["method"]])
    blocks = []
    for method, found in by_method.items():
        lines = [f'    "{pattern}": {json.dumps(sorted(keys))}' for pattern, keys in sorted(found.items())]
        blocks.append(f'  "{method}": {{\n' + ",\n".join(lines) + "\n  }")
    print("{\n" + ",\n".join(blocks) + "\n}")


if __name__ == "__main__":
    main()
