import json
import os
import subprocess
import sys

import pytest
from support import write

from nightfold import settings
from nightfold.memory import meaning


def choose(name):
    write(settings.home(), {"config.toml": f"embedding_model = {json.dumps(str(name))}\n"})


def recalled(query, store, **variables):
    """In a process of its own, since the hub's client reads the environment once."""
    command = [sys.executable, "-m", "nightfold", "recall", query, store, "--json"]
    done = subprocess.run(command, env=os.environ | variables, capture_output=True, check=True)
    return json.loads(done.stdout)


@pytest.mark.parametrize(
    ("files", "reason"),
    [({}, "has no tokenizer.json"), ({"tokenizer.json": "{", "model.onnx": "?"}, "is damaged")],
)
def test_a_folder_that_holds_no_model_is_explained(tmp_path, files, reason):
    choose(write(tmp_path, files))
    assert meaning.load_model() is None
    assert reason in meaning.why_no_model()


def test_a_missing_extra_is_named(tmp_path, monkeypatch):
    choose(tmp_path)
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    assert meaning.load_model() is None
    assert "Install nightfold[meaning]: " in meaning.why_no_model()


def test_offline_recall_uses_full_text_and_says_so(store, tmp_path):
    write(store, {"MEMORY.md": "- Releases go out on Tuesdays\n"})
    found = recalled("release", store, HF_HUB_OFFLINE="1", HF_HUB_CACHE=str(tmp_path / "hub"))
    assert [hit["found_by"] for hit in found["hits"]] == [["text"]]
    assert "cannot be downloaded" in found["text_only"]


@pytest.mark.skipif(not os.environ.get("TEST_REAL_MODELS"), reason="TEST_REAL_MODELS is not set")
def test_the_real_model_finds_other_words_and_then_needs_no_network(store):
    entries = [
        "Ana is allergic to peanuts",
        "The car is serviced in spring",
        "배포는 금요일에 한다",
    ]
    write(store, {"MEMORY.md": "".join(f"- {entry}\n" for entry in entries)})
    (hit,) = recalled("vehicle maintenance", store, HF_HUB_OFFLINE="0")["hits"]
    assert (hit["line"], hit["found_by"]) == (2, ["meaning"])
    unrelated = recalled("medieval poetry", store, HF_HUB_OFFLINE="1")
    assert (unrelated["hits"], unrelated["text_only"]) == ([], None)
    assert recalled("고양이 사료 가격", store, HF_HUB_OFFLINE="1")["hits"] == []
