"""The words of everyday signals that a rewording may swap, add or drop, and those it may not."""

# Set phrases, in lower case, and what stands for each.
PHRASES = {
    "don't forget to": "", "do not forget to": "", "remember to": "", "be sure to": "",
    "time to": "", "need to": "", "needs to": "", "have to": "", "has to": "",
    "make a reservation for": "book", "make a reservation at": "book", "a reservation for": "book",
    "hotel room": "hotel", "place to stay": "hotel", "plane ticket": "flight",
    "prior to": "before", "ahead of": "before", "no later than": "by", "in place of": "instead",
    "by hand": "manually", "time out": "timeout", "times out": "timeout", "pick up": "collect",
    "follow up": "followup", "follow-up": "followup", "get back to": "reply", "call off": "cancel",
    "runs out": "expires", "run out": "expire", "send back": "return", "turn off": "disable",
    "turn on": "enable", "up for renewal": "due renew", "fails intermittently": "flaky",
    # Compounds that are as often said without their last word, or with another first one.
    "insurance policy": "insurance", "insurance cover": "insurance",
    "insurance coverage": "insurance",
    "power bill": "electricity bill", "driver's license": "driving licence",
    "driver's licence": "driving licence", "domain name": "domain", "airline ticket": "flight",
    "flight ticket": "flight", "dental appointment": "dentist appointment",
    "$": "usd", "€": "eur", "£": "gbp",
    "预订": "book", "预定": "book", "预约": "book", "予約": "book", "예약": "book",
    "酒店": "hotel", "宾馆": "hotel", "旅馆": "hotel", "ホテル": "hotel", "호텔": "hotel",
    "购买": "buy", "买": "buy", "購入": "buy", "구매": "buy", "支付": "pay", "缴纳": "pay",
    "支払": "pay", "결제": "pay", "取消": "cancel", "キャンセル": "cancel", "취소": "cancel",
    "而不是": "not", "不是": "not", "请记得": "", "别忘了": "", "记得": "", "一下": "", "我们": "",
    "这里": "", "需要": "", "一家": "", "一间": "", "一个": "", "请": "", "してください": "",
    "하세요": "", "해주세요": "", "하기": "",
}  # fmt: skip
# The first of each group stands for the others.
SYNONYMS = (
    "book reserve reservation schedule arrange 订", "hotel accommodation lodging",
    "buy purchase order bought", "pay paid payment settle", "call ring phone", "renew renewal",
    "reply respond", "send sent", "mum mom mother", "dad father", "car vehicle automobile",
    "gift present",
    "appointment appt", "cancel cancelled cancellation", "expire expiry expiration",
    "deliver delivery", "fix repair", "bill invoice", "deploy deployment", "prefer like favour",
    "usd dollar", "eur euro", "gbp pound", "parcel package", "flat apartment", "big large",
    "start begin", "finish complete", "add introduce", "read load", "store keep kept stay live",
    "write written", "1 one", "2 two", "3 three", "4 four", "5 five", "6 six", "7 seven", "8 eight",
    "9 nine", "10 ten", "12 twelve", "electricity electric", "licence license", "tyre tire",
    "vet veterinarian", "medicine medication meds", "rubbish trash garbage", "bike bicycle",
    "fridge refrigerator", "tv television", "internet broadband", "photo photograph",
)  # fmt: skip
ERRANDS = "book buy pay renew cancel"
# Things to do, as they are written once they have been done.
DONE = """
    booked reserved scheduled arranged bought purchased ordered paid settled renewed replied sent
    cancelled canceled collected delivered fixed repaired done
"""
# Words that add nothing to what a signal says.
LIGHT = """
    run need require store get go want project repo repository codebase file user reminder remind
    consider suggest suggestion upcoming soon due yet really trip room branch now prefer
    important note fyi let regarding re fwd try worth time
"""
# Words for where a signal was noticed. In a summary they name no subject.
INCIDENTAL = """
    seen saw notice mention found spot come came say said email e-mail mail gmail outlook inbox
    calendar slack chat message conversation thread log again another same second first summary
    action item alert notification update task followup attention urgent
"""
# One of these turns a statement into another, however much else is the same.
TURNS = """
    cancel undo revert stop skip delay postpone reschedule rebook refund confirm decline reject
    return fail late early down off less more least most old next last previous other second half
    disable enable delete check verify review change extend upgrade downgrade already former ex
    staging production dev test local frontend backend client server mobile
"""
# Small words that decide the sense, where one statement has the first and the other the second.
OPPOSITES = (
    "in out", "on off", "up down", "all some", "and or", "his her", "must may", "to from",
    "my your", "my her", "my his", "our their", "under over", "he she", "was is", "was will",
)  # fmt: skip
