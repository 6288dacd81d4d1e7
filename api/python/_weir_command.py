"""Starts the `weir` command. It is outside the package, so that it need not import NumPy."""

import os
import signal
import sys


def main() -> None:
    # Python ignores these signals, and the command would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    command = os.path.join(os.path.dirname(__file__), "weir", "bin", "weir")
    os.execv(command, [command, *sys.argv[1:]])
