"""Runs a UiPath process through Orchestrator, with the job's parameters as its input arguments, and waits for its end.

The process may set the output arguments Text, for the requester, and Rejected, with why the request is wrong.
"""

import argparse
import http.client
import json
import os
import sys
import time
import urllib.error
import urllib.request

import step

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("action", choices=["run", "stop"])
parser.add_argument("--url", required=True, help="Orchestrator's address, up to /odata")
parser.add_argument("--folder", required=True, help="the folder's id")
parser.add_argument("--release", help="the process's release key")
parser.add_argument("--poll", type=float, default=5, help="seconds between looks")
args = parser.parse_args()

ACTION = "UiPath.Server.Configuration.OData."
NO_ANSWER = (OSError, http.client.HTTPException, ValueError)


def call(path, body=None):
    request = urllib.request.Request(f"{args.url.rstrip('/')}/odata/{path}", data=json.dumps(body).encode() if body else None)
    request.add_unredirected_header("Authorization", "Bearer " + os.environ["UIPATH_TOKEN"])
    request.add_header("Content-Type", "application/json")
    request.add_header("X-UIPATH-OrganizationUnitId", args.folder)
    with urllib.request.urlopen(request, timeout=60) as response:
        return json.loads(response.read() or "{}")


def wait_for_end(run_id):
    """A look that fails says nothing of the run, so it is repeated. The step's timeout is the limit."""
    while True:
        try:
            found = call(f"Jobs({run_id})")
            if found.get("State") in ("Successful", "Faulted", "Stopped"):
                return found
        except NO_ANSWER as error:
            step.log(error)
        time.sleep(args.poll)


def start():
    """Asks to be tried later only where it is sure that no job was made."""
    info = {"ReleaseKey": args.release, "Strategy": "ModernJobsCount", "JobsCount": 1, "InputArguments": json.dumps(step.job["params"])}
    try:
        return call(f"Jobs/{ACTION}StartJobs", {"startInfo": info})["value"][0]["Id"]
    except urllib.error.HTTPError as error:
        step.log(f"Orchestrator answered {error.code}: {error.read(2000).decode(errors='replace')}")
        if error.code < 500:
            sys.exit(step.LATER if error.code == 429 else step.FAILED)
    except (*NO_ANSWER, LookupError) as error:
        step.log(error)
        if isinstance(getattr(error, "reason", None), ConnectionRefusedError):
            sys.exit(step.LATER)
    step.unknown("Orchestrator may have started the job")


def run():
    run_id = start()
    step.remember(run_id)
    ended = wait_for_end(run_id)
    if ended["State"] == "Stopped":
        step.unknown("someone stopped the job")
    if ended["State"] == "Faulted":
        sys.exit(f"the job faulted: {ended.get('Info')}")
    output = json.loads(ended.get("OutputArguments") or "{}")
    print(output.get("Rejected") or output.get("Text") or "UiPath completed the job.")
    sys.exit(step.REJECTED if output.get("Rejected") else step.DONE)


def stop():
    """Waits too, since mailrun frees the licence when this ends."""
    run_id = step.remembered()
    try:
        call(f"Jobs({run_id})/{ACTION}StopJob", {"strategy": "Kill"})
    except NO_ANSWER as error:  # It may have ended meanwhile.
        step.log(error)
    step.log(f"the job is {wait_for_end(run_id)['State']}")


if args.action == "run":
    run()
else:
    stop()
