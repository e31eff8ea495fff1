"""Run a command, and kill it just before the Nth call of a function.

Usage: python -m tests.blindpanel.killing MODULE.FUNCTION N COMMAND ...
"""

import importlib
import itertools
import os
import signal
import sys

import django

from blindpanel import cli


def main(target, fatal_call, *command):
    django.setup()
    module_name, _, name = target.rpartition(".")
    module, calls = importlib.import_module(module_name), itertools.count(1)
    function = getattr(module, name)

    def counted(*args, **kwargs):
        if next(calls) == int(fatal_call):
            os.kill(os.getpid(), signal.SIGKILL)
        return function(*args, **kwargs)

    setattr(module, name, counted)
    sys.argv = ["blindpanel", *command]
    cli.main()


if __name__ == "__main__":
    main(*sys.argv[1:])
