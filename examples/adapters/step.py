"""What the adapters share: mailrun's side of the contract."""

import json
import os
import signal
import sys
from pathlib import Path

DONE, FAILED, REJECTED, LATER = 0, 1, 65, 75

# mailrun reads UTF-8, whatever the machine's code page.
sys.stdout.reconfigure(encoding="utf-8", line_buffering=True)
sys.stderr.reconfigure(encoding="utf-8")

job = json.load(sys.stdin.buffer)

# The step and its stop command share this folder, so one can tell the other which run is theirs.
_run_id = Path(os.environ["MAILRUN_VALUES"], "run_id")


def remember(run_id):
    _run_id.write_text(str(run_id), encoding="utf-8")
    log(f"started run {run_id}")


def remembered():
    if not _run_id.exists():
        sys.exit("no run id was seen: look in the tool for a run that has started")
    return _run_id.read_text(encoding="utf-8")


def log(text):
    print(text, file=sys.stderr)


def unknown(why):
    """Ends as a crash does. mailrun then runs the stop command, and marks the outcome as unknown."""
    log(why)
    if os.name == "nt":
        os._exit(0x40010004)
    os.kill(os.getpid(), signal.SIGKILL)
