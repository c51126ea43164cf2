import json
import sys

# Start the browser or the tool, and sign in, here: it is done once.
print(json.dumps({"ready": True}), flush=True)

for line in sys.stdin:  # one job or row to a line, until there is no more work
    job = json.loads(line)
    item = job["params"].get("item")
    if item:
        code, text = 0, f"Entered {item}."
    else:
        code, text = 65, "Please name the item."
    print(json.dumps({"id": job["id"], "exit": code, "text": text}), flush=True)

# Sign out here.
