"""Model-written names and keywords for classes, fixed before any score was seen."""


def _named(labels, names):
    return dict(zip(labels.split(), names.split(", "), strict=True))


OTHER_NAMES = {
    "r8": _named(
        "earn acq crude trade money-fx interest ship grain",
        "earnings, acquisitions, crude oil, trade, foreign exchange, interest rates, shipping, "
        "grain",
    ),
    "snippets": _named(
        "1 2 3 4 5 6 7 8",
        "business, computers, culture arts entertainment, education science, engineering, health, "
        "politics society, sports",
    ),
    "som": _named(
        "politics health sports entertainment technology business religion",
        "siyaasad, caafimaad, ciyaaraha, madadaalo filim, tiknoolajiyad, ganacsi, diin",
    ),
    "sna": _named("business politics health sports", "hupfumi, matongerwo enyika, hutano, mitambo"),
    "amh": _named("business politics health sports", "ንግድ, ፖለቲካ, ጤና, ስፖርት"),
}

#: For the column negativereason of the Twitter US Airline Sentiment set.
TWEET_KEYWORDS = {
    "Customer Service Issue": "customer service phone hold response",
    "Late Flight": "late delayed delay waiting hours",
    "Can't Tell": "worst airline never disappointed",
    "Cancelled Flight": "cancelled cancel rebook stranded",
    "Lost Luggage": "lost bag luggage missing baggage",
    "Bad Flight": "seat wifi uncomfortable food broken",
    "Flight Booking Problems": "booking website reservation ticket online",
    "Flight Attendant Complaints": "attendant crew rude staff",
    "longlines": "line queue counter checkin",
    "Damaged Luggage": "damaged broken suitcase ruined",
}

#: For the aspects of SemEval-2014's restaurant sentences.
ASPECT_KEYWORDS = {
    "food": "dish delicious menu",
    "service": "staff waiter rude",
    "price": "expensive cheap value",
    "ambience": "atmosphere decor music",
    "anecdotes/miscellaneous": "recommend friends visit",
}
