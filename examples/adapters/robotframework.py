"""Runs a file of Robot Framework tasks, with the job's parameters as variables.

robot exits with the number of failed tasks, and 65 or 75 of them would read as "rejected" or "try later".
A task that fails with a message such as "Rejected: no such supplier" rejects the request.
Tasks tagged "stop" run only after a timeout or cancel, to close what the others left open.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree

import step

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("action", choices=["run", "stop"])
parser.add_argument("tasks", help="the .robot file")
parser.add_argument("--robot", default="robot", help="Robot Framework's program")
args = parser.parse_args()

REJECTED = "Rejected:"


def robot(*options):
    """Returns robot's exit code and the message of the first task that failed."""
    variables = [f"--variable={name}:{value}" for name, value in step.job["params"].items()]
    # robot's own logs may show secrets, so they stay out of the output folder. This one goes when the step does.
    with tempfile.TemporaryDirectory(dir=os.environ["MAILRUN_VALUES"]) as logs:
        command = [args.robot, "--rpa", "--outputdir", logs, "--xunit", "results.xml", *options, *variables, args.tasks]
        code = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=sys.stderr).returncode
        results = Path(logs, "results.xml")
        failure = ElementTree.parse(results).find(".//failure") if 1 <= code <= 250 and results.exists() else None
    return code, "" if failure is None else failure.get("message", "")


def run():
    code, message = robot("--exclude", "stop", "--exitonfailure")
    if code == 0:
        print("The tasks are done.")
    elif message.startswith(REJECTED):
        print(message.removeprefix(REJECTED).strip())
        sys.exit(step.REJECTED)
    elif 1 <= code <= 252:  # Tasks failed, or the file or an option is wrong.
        sys.exit(f"robot exited with {code}. {message}")
    else:
        step.unknown(f"robot was stopped or broke down, with code {code}")


def stop():
    code, _ = robot("--include", "stop", "--runemptysuite")
    sys.exit(step.DONE if code == 0 else step.FAILED)


if args.action == "run":
    run()
else:
    stop()
