"""Runs a Blue Prism process, with the job's parameters as its start-up parameters, and waits for its end.

AutomateC exits as soon as it has sent the command, so the session is polled.
"""

import argparse
import re
import subprocess
import sys
import time
from xml.sax.saxutils import quoteattr

import step

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("action", choices=["run", "stop"])
parser.add_argument("--process", help="the published process's name")
parser.add_argument("--resource", help="the runtime resource; default: this machine")
parser.add_argument("--automatec", default=r"C:\Program Files\Blue Prism Limited\Blue Prism Automate\AutomateC.exe")
parser.add_argument("--poll", type=float, default=5, help="seconds between looks")
args = parser.parse_args()


def automatec(*arguments):
    """Signs in as the Windows user, since /user would show a password to every program on the machine."""
    done = subprocess.run([args.automatec, *arguments, "/sso"], stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace")
    return done.returncode, (done.stdout + done.stderr).strip()


def wait_for_end(session):
    """A look that fails says nothing of the run, so it is repeated. The step's timeout is the limit."""
    while True:
        code, said = automatec("/status", session)
        if code != 0:
            step.log(said)
        elif ended := re.search(r"\b(Completed|Terminated|Stopped)\W*$", said):
            return ended[1]
        time.sleep(args.poll)


def run():
    inputs = "".join(f"<input name={quoteattr(name)} type='text' value={quoteattr(value)}/>" for name, value in step.job["params"].items())
    where = ["/resource", args.resource] if args.resource else []
    code, said = automatec("/run", args.process, *where, "/startp", f"<inputs>{inputs}</inputs>")
    session = re.search(r"Session:\s*([0-9a-f-]{36})", said, re.IGNORECASE)
    if not session and code != 0:
        sys.exit(f"Blue Prism did not start the process: {said}")
    if not session:
        step.unknown(f"Blue Prism named no session: {said}")
    step.remember(session[1])

    status = wait_for_end(session[1])
    if status == "Stopped":
        step.unknown("someone stopped the session")
    if status == "Terminated":
        sys.exit("the process terminated; Control Room has its log")
    print(f"Blue Prism completed {args.process}.")


def stop():
    """Waits too, since mailrun frees the licence when this ends. The process must look at IsStopRequested()."""
    session = step.remembered()
    step.log(automatec("/requeststop", session)[1])
    step.log(f"the session is {wait_for_end(session)}")


if args.action == "run":
    run()
else:
    stop()
