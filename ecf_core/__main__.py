"""`python -m ecf_core` is the `ecf` command."""

from ecf_core.cli import run_and_exit

if __name__ == "__main__":
    run_and_exit()
