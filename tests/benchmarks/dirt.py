"""The topic pipeline on text as people have it: with footers, banners, copies and junk."""

import html
import uuid

import numpy as np
from sklearn.metrics import normalized_mutual_info_score

from sklearn_wordspace import CooccurrenceVectorizer, topic_pipeline

from .common import seconds

FOOTERS = [
    "This message and any attachments are confidential and intended solely for the addressee. If "
    "you received it in error, please notify the sender and delete it.",
    "You are receiving this newsletter because you subscribed on our website. To change your "
    "preferences or stop these mailings, follow the link in your account settings.",
    "All rights reserved. This material may not be published, broadcast, rewritten or "
    "redistributed without the prior written permission of the publisher and its partners.",
]
SIGNATURE = (
    "Kind regards, the Customer Care team. Our offices are open Monday to Friday from 9 to 5, "
    "except on public holidays. Please consider the environment before printing."
)
_SYLLABLES = [
    "an",
    "bel",
    "cor",
    "da",
    "el",
    "fi",
    "gor",
    "ha",
    "ju",
    "ka",
    "lin",
    "mo",
    "ra",
    "tis",
]
FIRST_NAMES = [(a + b).title() for a in _SYLLABLES for b in _SYLLABLES[:6]]
LAST_NAMES = [(a + b + "son").title() for a in _SYLLABLES for b in _SYLLABLES]
JUNK = ["refund", "unsubscribe", "thanks", "ok", "test", "asdf", "n/a", "-", "hello", "xxx"]


def footers(texts, rng):
    picks = rng.integers(2 * len(FOOTERS), size=len(texts))
    return [
        f"{text}\n{FOOTERS[pick]}" if pick < len(FOOTERS) else text
        for text, pick in zip(texts, picks, strict=True)
    ]


def banner(texts, rng):
    return [
        f"Ticket {rng.integers(10**6)} was opened on 2024-{rng.integers(1, 13):02}-"
        f"{rng.integers(1, 29):02} through the web portal and is waiting for an agent.\n{text}"
        if rng.random() < 0.5
        else text
        for text in texts
    ]


def signature(texts, rng):
    return [f"{text}\n{SIGNATURE}" for text in texts]


def even_copies(texts, rng):
    return texts * 10


def uneven_copies(texts, rng):
    extra = np.minimum(rng.zipf(1.8, len(texts)), 200) - 1
    return [*texts, *(texts[row] for row in np.repeat(np.arange(len(texts)), extra))]


def junk_lines(texts, rng):
    return [*texts, *rng.choice(JUNK, len(texts) // 10).tolist()]


def long_disclaimer(texts, rng):
    disclaimer = " ".join([*FOOTERS, SIGNATURE])
    return [f"{text}\n\n{disclaimer}" if rng.random() < 0.2 else text for text in texts]


def other_scripts(texts, rng):
    notices = [
        "本邮件及其附件含有保密信息，仅限于发送给上面地址中列出的个人或群组，第{}号。",
        "Это письмо № {} создано автоматически, пожалуйста, не отвечайте на него!",
    ]
    return [
        f"{notices[pick].format(rng.integers(9999))} {text}" if pick < 2 else text
        for text, pick in zip(texts, rng.integers(4, size=len(texts)), strict=True)
    ]


def forwarded(texts, rng):
    rows = rng.integers(len(texts), size=2 * len(texts))
    return [*texts, *(f"FW: {texts[row].upper()}\n{FOOTERS[row % 3]}" for row in rows)]


def short_signature(texts, rng):
    return [f"{text}\nSent from my phone" if rng.random() < 0.5 else text for text in texts]


def _person(rng):
    return f"{rng.choice(FIRST_NAMES)} {rng.choice(LAST_NAMES)}"


def _uuid(rng):
    return str(uuid.UUID(bytes=rng.bytes(16)))


def _on_a_fifth(*makers):
    def soil(texts, rng):
        picks = rng.integers(5 * len(makers), size=len(texts))
        return [
            makers[pick](text, rng) if pick < len(makers) else text
            for text, pick in zip(texts, picks, strict=True)
        ]

    return soil


tracker_markup = _on_a_fifth(
    lambda text, rng: f'{text}\n!shot-{rng.integers(9)}.png|width=640,alt="screen shot"!',
    lambda text, rng: f"[~accountid:557058:{_uuid(np.random.default_rng(rng.integers(5)))}] {text}",
)
mail_markup = _on_a_fifth(
    lambda text, rng: f"received from: {_person(rng).replace(' ', '.')}@example.com\n\n{text}",
    lambda text, rng: f"{text}\n[cid:image00{rng.integers(1, 4)}.png@01D2{rng.integers(9999)}]",
)
html_markup = _on_a_fifth(
    lambda text, rng: f'<div style="font-family: Arial"><p>{html.escape(text)}&nbsp;</p></div>',
    lambda text, rng: f"{text}&lt;br /&gt;&lt;br /&gt;",
)
copyright_lines = _on_a_fifth(
    lambda text, rng: f"{text} © {rng.integers(2000, 2024)} Northwind Press, trading as Acme Group."
)
forum_markup = _on_a_fifth(
    lambda text, rng: f"[quote=moderator][b]{text}[/b][/quote] [img]https://i.example/a.gif[/img]",
    lambda text, rng: f"<@U02{rng.integers(3)}AB> {text} ![Screen shot](uploads/shot.png)",
)
long_numbers = _on_a_fifth(
    lambda text, rng: f"{text} +44 20 7946 0{rng.integers(100, 105)}",
    lambda text, rng: f"4111-1111-1111-111{rng.integers(3)} {text}",
)

# Each keeps the original documents first, and in their order.
KINDS = {
    "clean": lambda texts, rng: texts,
    "one of three footers on half": footers,
    "a numbered banner on half": banner,
    "one signature on all": signature,
    "ten copies of each": even_copies,
    "1 to 200 copies of each": uneven_copies,
    "10% more one-word lines": junk_lines,
    "a 100-word disclaimer on a fifth*": long_disclaimer,
    "Chinese or Russian notices on half*": other_scripts,
    "forwarded copies with footers*": forwarded,
    "a four-word signature on half*": short_signature,
    "a tracker's markup on a fifth": tracker_markup,
    "addresses and attachments on a fifth": mail_markup,
    "HTML on a fifth": html_markup,
    "a copyright line on a fifth": copyright_lines,
    "a forum's and a chat's markup on a fifth*": forum_markup,
    "phone and card numbers on a fifth*": long_numbers,
}
SETS = ["agnews", "stackov.", "banking", "bbc", "zh", "sna"]
N_SEEDS = 3


def score(dirty, labels, seed):
    """Fit on all the rows in random order, and score the topics of the original documents."""
    order = np.random.default_rng(seed).permutation(len(dirty))
    model = topic_pipeline(len(set(labels)), random_state=seed)
    topics = model.fit_predict([dirty[row] for row in order])[np.argsort(order)]
    return normalized_mutual_info_score(labels, topics[: len(labels)])


def dirty_variants(data):
    sets, rows = [data.labelled(name) for name in SETS], []
    for kind, soil in KINDS.items():
        scores = [
            np.mean(
                [
                    score(soil(texts, np.random.default_rng(seed)), labels, seed)
                    for seed in range(N_SEEDS)
                ]
            )
            for texts, labels in sets
        ]
        rows.append([kind, *scores, np.mean(scores)])
    return {"dirt": [["", *SETS, "mean"], *rows]}


def letter(message, rng):
    return f"Dear {_person(rng)}, {message}"


def log_line(message, rng):
    level = rng.choice(["INFO", "WARN", "ERROR"])
    host = f"{rng.choice(['web', 'db', 'cache', 'edge'])}-{rng.integers(20):02}"
    service = rng.choice(["payments", "login", "search", "billing", "mailer", "card"])
    when = f"2024-03-{rng.integers(1, 29):02} {rng.integers(24):02}:{rng.integers(60):02}"
    return f"{when} {level} {host} {service} {rng.choice(FIRST_NAMES).lower()}: {message}"


def numbered_alert(message, rng):
    return f"Alert {rng.integers(10**8)}: {message}"


def letter_with_footer(message, rng):
    return footers([letter(message, rng)], rng)[0]


def signed_letter(message, rng):
    company = " ".join(rng.choice(LAST_NAMES, rng.integers(1, 4)))
    return f"Dear {_person(rng)} of {company}, {message} Kind regards, {_person(rng)}, Support"


def monitor_mail(message, rng):
    host = "-".join(rng.choice(["eu", "us"], 1).tolist() + ["db"] * rng.integers(1, 3))
    return (
        f"***** Monitor *****\nType: {rng.choice(['PROBLEM', 'RECOVERY'])}\nHost: {host}\n"
        f"Address: 10.0.{rng.integers(99)}.{rng.integers(99)}\nOwner: {_person(rng)}\n"
        f"Info: <b>{message}</b>\nReply to {rng.choice(FIRST_NAMES)}@example.com"
    )


def chinese_letter(message, rng):
    name = "".join(rng.choice(list("王李张刘陈杨黄赵伟芳娜敏静丽强磊军洋"), rng.integers(2, 4)))
    return f"尊敬的{name}{rng.choice(['先生', '女士'])}：{message} 订单号{rng.integers(10**9)}"


def slot_in_the_middle(message, rng):
    words = message.split()
    opening = rng.choice(["Hi", "Hello there", "Good morning"])
    return " ".join([opening, _person(rng), *words[:11], rng.choice(LAST_NAMES), *words[11:]])


# Each fills the slots around a message.
FORMS = {
    "letters": letter,
    "log lines": log_line,
    "numbered alerts": numbered_alert,
    "letters with a footer on half": letter_with_footer,
    "signed letters": signed_letter,
    "a monitor's mails*": monitor_mail,
    "Chinese salutations*": chinese_letter,
    "a slot in the middle*": slot_in_the_middle,
}


def form_letters(data):
    """Six messages in many forms, alone and among 1,700 other documents."""
    rng = np.random.default_rng(0)
    news = [" ".join(text.split()[:16]) for text in data.labelled("bbc")[0]]
    requests, classes = data.labelled("banking")
    rows = np.flatnonzero(np.isin(classes, rng.permutation(np.unique(classes))[:12]))
    rows = rng.permutation(rows)[:1700]
    table = [["", "3,000 alone", 'with `"auto"`', "300 among questions", "those questions"]]
    for name, form in {"clean": lambda message, rng: message, **FORMS}.items():
        figures = []
        for seed in range(N_SEEDS):
            rng = np.random.default_rng(seed)
            messages, kinds = rng.choice(news, 6, replace=False), np.arange(3000) % 6
            filled = [form(messages[kind], rng) for kind in kinds]
            chosen = topic_pipeline(random_state=seed).fit_predict(filled)
            mixed = [*filled[:300], *(requests[row] for row in rows)]
            topics = topic_pipeline(18, random_state=seed).fit_predict(mixed)
            figures.append(
                [
                    score(filled, kinds, seed),
                    normalized_mutual_info_score(kinds, chosen),
                    normalized_mutual_info_score(kinds[:300], topics[:300]),
                    normalized_mutual_info_score(classes[rows], topics[300:]),
                ]
            )
        table.append([name, *np.mean(figures, axis=0)])
    return {"forms": table}


def cleaning_cost(data):
    """What share of the pipeline's time goes to looking for boilerplate and copies."""
    rows = []
    for name in ("20news", "agnews", "zh"):
        texts, labels = data.labelled(name)
        dirty = footers(texts, np.random.default_rng(0))
        plain, whole = CooccurrenceVectorizer(), topic_pipeline(len(set(labels)))[:-1].fit(dirty)
        row = [name]
        for documents in (texts, dirty):
            spent, bare = (seconds(model.fit, documents, repeats=5) for model in (whole, plain))
            for cleaner in (CooccurrenceVectorizer(boilerplate=True), whole[0]):
                row.append(f"{(seconds(cleaner.fit, documents, repeats=5) - bare) / spent:.0%}")
        rows.append(row)
    header = ["", "clean: boilerplate", "and copies", "with footers: boilerplate", "and copies"]
    return {"cleaning": [header, *rows]}
