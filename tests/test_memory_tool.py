"""The memory tool, driven by the SDK's own tool runner."""

import stat

import anthropic
import pytest
from stand_in import StandIn, ToolCall
from support import read, write

from nightfold.memory_tool import MemoryTool


def run(folder, *commands):
    """Let a scripted Claude give these commands, and return the result of each."""
    with StandIn(*(ToolCall("memory", command) for command in commands), "Done.") as server:
        client = anthropic.Anthropic(base_url=server.url, api_key="dummy", max_retries=0)
        client.beta.messages.tool_runner(
            model="scripted",
            max_tokens=100,
            messages=[{"role": "user", "content": "Keep notes."}],
            tools=[MemoryTool(folder)],
        ).until_done()
    assert server.requests[0].body["tools"] == [{"type": "memory_20250818", "name": "memory"}]
    results = [request.body["messages"][-1]["content"][0] for request in server.requests[1:]]
    assert len(results) == len(commands)
    return results


def create(path, text="- A note.\n"):
    return {"command": "create", "path": path, "file_text": text}


def insert(path, line, text):
    return {"command": "insert", "path": path, "insert_line": line, "insert_text": text}


def swap(path, old, new):
    return {"command": "str_replace", "path": path, "old_str": old, "new_str": new}


def rename(old, new):
    return {"command": "rename", "old_path": old, "new_path": new}


def view(path):
    return {"command": "view", "path": path}


def delete(path):
    return {"command": "delete", "path": path}


def test_what_an_agent_writes_can_be_dreamed_on(tmp_path, cli):
    folder = tmp_path / "new" / "notes"
    results = run(
        folder,
        create("/memories/draft.md", "- Kiln firings start at noon.\n"),
        swap("/memories/draft.md", "noon", "dawn"),
        insert("/memories/draft.md", 1, "- Kiln firings start at dawn.\n"),
        rename("/memories/draft.md", "/memories/MEMORY.md"),
        create("/memories/scratch/today.md"),
        delete("/memories/scratch"),
        view("/memories"),
    )
    assert not any(result.get("is_error") for result in results)
    assert results[-1]["content"].endswith("\t/memories/MEMORY.md")
    assert read(folder) == {"MEMORY.md": b"- Kiln firings start at dawn.\n" * 2}

    cli("dream", folder)
    cli("adopt", folder)
    [shown] = run(folder, view("/memories/MEMORY.md"))
    assert shown["content"].count("Kiln firings start at dawn.") == 1


def test_no_command_reaches_beyond_memory(store, tmp_path):
    write(tmp_path, {"outside/private.md": "Not for agents.", "memory/.git/config": "[core]"})
    write(store, {"MEMORY.md": "- A note.\n", ".archive/old.md": "- Old.\n", ".env": "A=1"})
    (store / "out").symlink_to(tmp_path / "outside")
    (store / "out.md").symlink_to(tmp_path / "outside/private.md")
    (store / "history").symlink_to(".git")
    before = read(tmp_path)
    results = run(
        store,
        *map(create, ["/memoriesX", "/memoriesX/a.md", "/memories/../a.md", "a.md"]),
        *map(create, ["/memories/out/a.md", "/memories/.git/hooks/a", "/memories/history/a"]),
        *map(view, ["/memories/out.md", "/memories/out", "/memories/.env", "/memories/a\0"]),
        *map(delete, ["/memories", "/memories/", "/memories/.", "/memories/.archive"]),
        swap("/memories/out.md", "Not", "Now"),
        rename("/memories", "/memories/inner"),
        rename("/memories/MEMORY.md", "/memories/out/taken.md"),
        rename("/memories/MEMORY.md", "/memoriesX.md"),
    )
    assert [result for result in results if not result.get("is_error")] == []
    assert read(tmp_path) == before
    assert (store / ".git/config").read_text() == "[core]"
    assert not (store / ".git/a").exists()
    assert "- Old." in run(store, view("/memories/.archive/old.md"))[0]["content"]


def test_an_edit_keeps_mode_line_ends_and_byte_order_mark(store):
    write(store, {"a.md": "\ufeff- One\r\n- Two\r\n", "mixed.md": "- One\r\n- Two\n"})
    (store / "a.md").chmod(0o664)
    run(
        store,
        swap("/memories/a.md", "One\n- Two", "One\n- Three"),
        insert("/memories/a.md", 0, "# Counts\n"),
        swap("/memories/mixed.md", "Two", "Three"),
    )
    assert read(store) == {
        "a.md": "\ufeff# Counts\r\n- One\r\n- Three\r\n".encode(),
        "mixed.md": b"- One\r\n- Three\n",
    }
    assert stat.S_IMODE((store / "a.md").stat().st_mode) == 0o664


def test_claude_is_told_what_was_wrong(store):
    write(store, {"latin.md": b"caf\xe9"})
    lacking, binary = run(
        store, {"command": "create", "path": "/memories/a.md"}, view("/memories/latin.md")
    )
    assert "file_text: Field required" in lacking["content"]
    assert "only UTF-8" in binary["content"]


def test_the_store_is_never_cleared_at_once(store):
    write(store, {"a.md": "- A note.\n"})
    with pytest.raises(anthropic.lib.tools.ToolError):
        MemoryTool(store).clear_all_memory()
    assert read(store) == {"a.md": b"- A note.\n"}
