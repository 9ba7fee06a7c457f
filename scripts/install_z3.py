"""Installs Z3 from its makers' PyPI package, so that DIRECTORY/bin/z3 exists.

Usage: install_z3.py VERSION DIRECTORY
"""

import fcntl
import shutil
import subprocess
import sys
from pathlib import Path


def install(version: str, home: Path) -> int:
    """Returns an exit code. Of several callers at once, one installs and the others wait for it."""
    home.parent.mkdir(parents=True, exist_ok=True)
    with open(f"{home}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if (home / "bin" / "z3").exists():
            return 0
        print(f"  Installing Z3 {version} into {home}", file=sys.stderr)
        # Callers look for the executable without the lock, so it must appear whole or not at all.
        staging = Path(f"{home}.partial")
        for leftover in (staging, home):
            shutil.rmtree(leftover, ignore_errors=True)
        # Building Z3 from source would take most of an hour, so only a wheel will do.
        options = ["--quiet", "--no-deps", "--no-compile", "--only-binary=:all:"]
        pip = [sys.executable, "-m", "pip", "install", *options, "--target", str(staging), f"z3-solver=={version}"]
        code = subprocess.call(pip)
        if code == 0:
            staging.rename(home)
        return code


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    sys.exit(install(sys.argv[1], Path(sys.argv[2])))
