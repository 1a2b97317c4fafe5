import pytest

from nightfold.insights.matching import Wording, repeats

HOTEL = "Book a hotel in Lisbon for 3 May"


def both_ways(one, other):
    a, b = (Wording(*text.split(" | ")) for text in (one, other))
    return repeats(a, b), repeats(b, a)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (HOTEL, "Reserve a Lisbon hotel for May 3"),
        (HOTEL, "Don't forget to book a hotel room in Lisbon on the 3rd of May"),
        (HOTEL, "For 2026-05-03, book accommodation in Lisbon"),
        (HOTEL, "A Lisbon hotel needs to be booked for May 3rd"),
        (f"{HOTEL} | Seen in the inbox", f"{HOTEL} | The trip is coming up, and has no stay"),
        (f"Reminder | {HOTEL}", "Reserve a Lisbon hotel for May 3"),
        ("Use pnpm, not npm", "we use pnpm here instead of npm"),
        ("Use pnpm, not npm", "Instead of npm, use pnpm"),
        ("Pay the $40 water bill", "Settle the water bill of 40 dollars"),
        ("Renew the car insurance", "Renew your car insurance policy"),
        ("Pay the electricity bill of $120", "Pay the $120 electric bill"),
        ("electricity bill of $120", "$120 electric bill"),
        ("Renew Ana's passport", "Ana's passport is up for renewal"),
        ("Buy a birthday present for mum", "Order mom a birthday gift"),
        ("Mira owns the export job", "The export job is owned by Mira"),
        ("Fly from Oslo to Rome", "Fly to Rome from Oslo"),
        ("Never push to main", "Do not push to the main branch"),
        ("预订5月3日里斯本的酒店", "请在5月3日订里斯本的宾馆"),
        ("5月3日のリスボンのホテルを予約する", "リスボンのホテルを5月3日に予約してください"),
        ("5월 3일 리스본 호텔 예약", "리스본 호텔을 5월 3일에 예약하세요"),
    ],
)
def test_a_rewording_repeats(one, other):
    assert both_ways(one, other) == (True, True)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (HOTEL, "Book a hotel in Porto for 3 May"),
        (HOTEL, "Book a hotel in Lisbon for 4 May"),
        (HOTEL, "Book a hotel in Lisbon for 3 June"),
        (HOTEL, "Book a hotel for 3 May"),
        (HOTEL, "Book a flight to Lisbon for 3 May"),
        (HOTEL, "Do not book a hotel in Lisbon for 3 May"),
        (HOTEL, "Cancel the hotel booking in Lisbon for 3 May"),
        (HOTEL, "Booked a hotel in Lisbon for 3 May"),
        (f"{HOTEL} 2026", f"{HOTEL} 2027"),
        ("Book a hotel | For the stay in Lisbon", "Book a hotel | For the stay in Porto"),
        ("Pay the invoice | Number 1041", "Pay the invoice | Number 1042"),
        ("Reminder | water the plants", "Reminder | renew the passport"),
        ("Use pnpm, not npm", "Use npm, not pnpm"),
        ("Use pnpm, not npm", "Instead of pnpm, use npm"),
        ("Ana owes Ben 20 euros", "Ben owes Ana 20 euros"),
        ("Renew the car insurance", "Renew your home insurance policy"),
        ("Pay the electricity bill of $120", "Pay the $210 electric bill"),
        ("Mira reviews Jon", "Mira is reviewed by Jon"),
        ("Fly from Oslo to Rome", "Fly to Oslo from Rome"),
        ("Run lint before the build", "Run lint after the build"),
        ("Check in at the hotel at noon", "Check out at the hotel at noon"),
        ("The upload limit was raised last week", "The upload limit was lowered last week"),
        ("Interns get read access", "Interns get write access"),
        ("Keep latency < 20 ms", "Keep latency > 20 ms"),
        ("预订5月3日里斯本的酒店", "预订5月3日波尔图的酒店"),
        ("买北京到上海的机票", "买上海到北京的机票"),
        ("京都のホテルを予約する", "東京都のホテルを予約する"),
        ("京都のホテルを予約する", "京都のホテルを予約しない"),
    ],
)
def test_another_thing_or_its_opposite_does_not(one, other):
    assert both_ways(one, other) == (False, False)
