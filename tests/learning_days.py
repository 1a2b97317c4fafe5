"""Transcripts as Claude Code writes them."""

import json


def record(session, day, content, *, hour=12, role="user", cwd="/w/shop", uuid=None, **extra):
    return {
        "type": role,
        "uuid": uuid or f"{session}-{day}-{hour}-{role}",
        "sessionId": session,
        "timestamp": f"2026-06-{day:02}T{hour:02}:00:00.000Z",
        "cwd": cwd,
        "isSidechain": False,
        "message": {"role": role, "content": content},
        **extra,
    }


def save(folder, *records):
    folder.mkdir(parents=True, exist_ok=True)
    for each in records:
        with (folder / f"{each['sessionId']}.jsonl").open("a") as file:
            file.write(json.dumps(each) + "\n")
    return folder
