"""How many leaked passwords are refused, and how many random ones.

Usage: python -m benchmarks.passwords WORD_LIST LEAKED_LIST…   (each has one entry a line)
"""

import os
import random
import string
import sys
from pathlib import Path

import django

DRAWS = 2000


def report(name: str, passwords: list[str]) -> None:
    from blindpanel.accounts.passwords import check_strength
    from blindpanel.errors import BadInput
    from blindpanel.models import User

    refused = 0
    for password in passwords:
        try:
            check_strength(password, User(name="Ada Example", email="ada@example.org"))
        except BadInput:
            refused += 1
    print(f"{name}: {refused} of {len(passwords)} refused ({refused / len(passwords):.1%})")


def main(word_list: str, *leaked_lists: str) -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "blindpanel.settings")
    django.setup()
    for path in map(Path, leaked_lists):
        leaked = set(path.read_text("latin-1").splitlines())
        report(path.name, [password for password in leaked if 12 <= len(password) <= 500])
    chance, words = random.Random(1), Path(word_list).read_text().split()
    characters = string.ascii_letters + string.digits
    report("12 letters and digits", ["".join(chance.choices(characters, k=12)) for _ in range(DRAWS)])
    report("four words", [" ".join(chance.choices(words, k=4)) for _ in range(DRAWS)])


if __name__ == "__main__":
    main(*sys.argv[1:])
