"""Who may use the review page, and what it does with requests that it cannot carry out."""

import socket

import httpx
import pytest
from fastapi import FastAPI, HTTPException
from fastapi.testclient import TestClient
from hypothesis import given
from hypothesis import strategies as st
from reviews import dreamed, served

from nightfold import proposals
from nightfold.web.app import presented_token, review_app
from nightfold.web.subjects import Folder, Subject
from nightfold.web.words import difference

INDEX = "- Invoices go out on Monday\n- Backups are checked on Monday\n"


def acceptance(memory):
    proposal = proposals.latest(memory)[0]
    return {"do": "accept", "proposal": proposal.id, "id": proposal.changes[0].id}


def mounted(subject):
    """The page as another server mounts it, behind a token of that server's own."""

    def admit(request):
        if presented_token(request) != "ana":
            raise HTTPException(401, "Whose seat?")
        return subject

    server = FastAPI()
    server.mount("/review", review_app(admit))
    return TestClient(
        server, headers={"Authorization": "Bearer ana", "Origin": "http://testserver"}
    )


def test_only_the_page_with_its_token_reads_or_decides(store):
    memory = dreamed(store, INDEX)
    with served(memory) as address, httpx.Client(trust_env=False) as client:
        origin, token = address.split("/?token=")
        good = {"Authorization": f"Bearer {token}", "Origin": origin}

        def post(headers):
            return client.post(f"{origin}/actions", json=acceptance(memory), headers=headers)

        refused = [
            client.get(origin),
            client.get(address[:-1]),
            client.get(f"{origin}/?token=é"),
            client.get(address, headers={"Host": "shop.example"}),
            post({"Origin": origin}),
            post({"Authorization": good["Authorization"]}),
            post(good | {"Origin": "http://127.0.0.1:1"}),
            post(good | {"Origin": "http://shop.example", "Host": "shop.example"}),
        ]
        assert [response.status_code for response in refused] == [403] * len(refused)
        assert not proposals.latest(memory)[0].accepted
        assert post(good).status_code == 200
        assert proposals.latest(memory)[0].accepted == {acceptance(memory)["id"]}
        assert "default-src 'none'" in client.get(address).headers["Content-Security-Policy"]


def test_another_server_mounts_the_page_behind_its_own_tokens(store):
    client = mounted(Subject("shop", Folder(dreamed(store, INDEX))))
    assert "Invoices go out" in client.get("/review/").text
    assert client.get("/review/", headers={"Authorization": "Bearer bo"}).status_code == 401
    assert "Nothing to review" in mounted(Subject("team")).get("/review/").text


@pytest.mark.parametrize(
    ("body", "status"),
    [(b"", 400), (b'{"do": "erase"}', 400), (b'{"do": "\xff"}', 400), (b" " * 70_000, 413)],
    ids=["empty", "unknown", "not text", "too long"],
)
def test_a_request_that_is_no_decision_is_refused(body, status):
    assert mounted(Subject("team")).post("/review/actions", content=body).status_code == status


def test_a_page_left_open_cannot_adopt_a_newer_proposal(store):
    seen = acceptance(dreamed(store, INDEX))["proposal"]
    client = mounted(Subject("shop", Folder(dreamed(store, INDEX + "- Tea comes on Monday\n"))))
    response = client.post("/review/actions", json={"do": "adopt", "proposal": seen})
    assert response.status_code == 409
    assert "no longer the latest" in response.json()["said"][0]


def test_undo_sent_twice_does_not_adopt_again(store):
    memory = dreamed(store, INDEX)
    client, number = (
        mounted(Subject("shop", Folder(memory))),
        proposals.adopt(memory, everything=True).number,
    )
    undo = {"do": "undo", "proposal": acceptance(memory)["proposal"], "number": number}
    assert [client.post("/review/actions", json=undo).status_code for _ in "12"] == [200, 409]
    assert (store / "MEMORY.md").read_text() == INDEX


def test_characters_that_a_person_would_not_see_are_spelled_out(store):
    client = mounted(Subject("shop", Folder(dreamed(store, "- Pay \u202eon Monday\n"))))
    assert "Pay ‹U+202E›on" in client.get("/review/").text


def test_a_port_in_use_is_explained(store, cli):
    dreamed(store, INDEX)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        said = cli("review", store, "--web", "--no-open", "--port", port, status=1)
    assert f"Cannot listen on port {port}" in said


@given(st.text("ab 茶.\n"), st.text("ab 茶.\n"))
def test_a_difference_spells_both_texts(old, new):
    spans = difference(old, new)
    assert "".join(text for mark, text in spans if mark != "ins") == old
    assert "".join(text for mark, text in spans if mark != "del") == new


def test_neighbouring_words_change_as_one_phrase():
    spans = difference("ship on Monday morning", "ship on Friday night")
    assert spans == [("same", "ship on "), ("del", "Monday morning"), ("ins", "Friday night")]


def test_the_last_rejection_can_be_taken_back_but_a_dropped_proposal_cannot(store):
    memory = dreamed(store, INDEX)
    client, accept = mounted(Subject("shop", Folder(memory))), acceptance(memory)
    for change in proposals.latest(memory)[0].changes:
        client.post("/review/actions", json=accept | {"do": "reject", "id": change.id})
    assert proposals.latest(memory)[0].status == "rejected"
    assert 'data-do="accept"' in client.get("/review/").text
    assert client.post("/review/actions", json=accept).status_code == 200
    reopened = proposals.latest(memory)[0]
    assert (reopened.status, [c.id for c in reopened.approved]) == ("pending", [accept["id"]])
    proposals.reject(memory)
    assert 'data-do="accept"' not in client.get("/review/").text
    assert client.post("/review/actions", json=accept).status_code == 409
