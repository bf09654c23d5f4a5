"""Each call of the model counts once, whatever ids it has and however often it is written."""

import pytest

from afterlog import agents
from afterlog.agents.tally import new_tally
from sandbox import jsonl
from shapes import assistant, at, progress, result, user


def charged(*sessions, agent="claude"):
    """Each session is a list of files, and each of those a list of records."""
    tallies = {}
    for number, files in enumerate(sessions):
        tallies[number], counting = new_tally(), agents.get(agent).records().counting()
        for records in files:
            counting.add(map(jsonl, records), tallies[number])
    return [(call.model, call.input_tokens, call.output_tokens) for _, call in counting.settle(tallies)]


def total(*sessions, **options):
    calls = charged(*sessions, **options)
    return sum(call[1] for call in calls), sum(call[2] for call in calls)


def test_an_advisor_is_counted_once_under_its_own_model():
    steps = [
        {"type": "message", "input_tokens": 10},
        {"type": "advisor_message", "model": "large", "input_tokens": 900},
    ]
    blocks = [assistant("a", minute, "m", usage={"iterations": steps}) for minute in (1, 2)]
    assert charged([blocks]) == [("small", 10, 5), ("large", 900, 0)]


def relayed(minute, tokens, **more):
    return assistant("answer", minute, "relay", tokens, **more)


@pytest.mark.parametrize(
    ("records", "expected"),
    [
        ([user("a"), relayed(1, (100, 10)), user("b", 2), relayed(3, (200, 20))], (300, 30)),
        ([user("a"), relayed(1, (100, 10)), user("b", 2), relayed(3, (100, 10))], (200, 20)),
        ([relayed(1, (100, 10)), result("t", "out", 2), relayed(3, (200, 20))], (300, 30)),
        ([relayed(1, (100, 1)), result("t", "out", 2), relayed(3, (100, 20))], (100, 20)),
        ([relayed(1, (0, 0)), relayed(2, (100, 20))], (100, 20)),
        ([relayed(1, (100, 10), requestId="a"), relayed(2, (100, 10), requestId="b")], (200, 20)),
        ([relayed(1, (100, 10), requestId="a"), user("b", 2), relayed(3, (200, 20), requestId="a")], (300, 30)),
    ],
)
def test_a_gateways_calls_are_told_apart_and_their_copies_are_not(records, expected):
    replies = [record for record in records if record["type"] == "assistant"]
    assert total([records]) == total([records * 2, records, replies], [records]) == expected


@pytest.mark.parametrize("requests", [(None, None), ("a", "b")])
def test_a_gateways_id_may_come_again_in_another_session(requests):
    sessions = ([[relayed(minute, (100, 10), requestId=request)]] for minute, request in enumerate(requests))
    assert total(*sessions) == (200, 20)


def test_a_subagents_call_counts_once_from_its_progress_its_file_or_both():
    early, whole = assistant("a", 2, tokens=(200, 1)), assistant("a", 3, "msg_2", (200, 20), isSidechain=True)
    main = [assistant("Delegating."), progress("a1", early)]
    assert (total([main]), total([main, [whole]])) == ((210, 6), (210, 25))


def test_a_side_question_does_not_count_the_history_that_it_repeats():
    main = assistant("a", requestId="first")
    assert total([[main], [{**main, "isSidechain": True, "uuid": "other", "requestId": "second"}]]) == (10, 5)


def test_responses_of_codex_with_one_id():
    payloads = ({"response_id": "relay", "usage": {"input_tokens": count, "output_tokens": 1}} for count in (5, 9))
    records = [{"timestamp": at(1), "type": "token_usage_record", "payload": payload} for payload in payloads]
    assert total([records, records], agent="codex") == (14, 2)
