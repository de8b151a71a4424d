"""A hydra's heads lash out for two seconds and rest. The game sets them every frame; the server decides what to send.

    WAYSTONE_ADMIN_KEY=... python3 stream_heads.py http://127.0.0.1:8080 demo

Needs websocket-client (Debian: python3-websocket).
"""

import json
import math
import os
import sys
import time
from urllib.request import Request, urlopen

import websocket

world = f"{sys.argv[1]}/v1/worlds/{sys.argv[2]}"
key = {"Authorization": f"Bearer {os.environ['WAYSTONE_ADMIN_KEY']}"}

schema = {"array": {"struct": {"Id": "u8", "At": {"vector": "f24"}, "Back": "boolean"}}, "max": 16}
settings = {"rate": 10, "fast": 20, "keepalive": 1, "epsilon": 0.05, "schema": schema}
urlopen(Request(f"{world}/streams/heads", json.dumps(settings).encode(), key, method="PUT"))
socket = websocket.create_connection(f"{world.replace('http', 'ws', 1)}/stream-socket", header=key)
for frame in range(121):
    heads = [{"Id": i, "At": [i, round(4 * math.sin(frame * math.pi / 120), 3)], "Back": frame > 60} for i in range(3)]
    socket.send(json.dumps({"type": "set_stream_fast", "payload": {"stream": "heads", "fast": frame < 60}}))
    socket.send(json.dumps({"type": "set_stream_state", "payload": {"stream": "heads", "state": heads}}))
    time.sleep(1 / 60)
socket.close()
