"""The topic pipeline on text as people have it: with footers, banners, copies and junk."""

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
