"""Starts a job's child process. Ctrl+C is held back during the imports, when it could not be recorded."""

import signal

interrupts: list[int] = []
signal.signal(signal.SIGINT, lambda number, _: interrupts.append(number))


def allow_interrupt() -> None:
    signal.signal(signal.SIGINT, signal.default_int_handler)
    if interrupts:
        raise KeyboardInterrupt


if __name__ == "__main__":
    from ecf_core.jobs.worker import work

    work(allow_interrupt)
