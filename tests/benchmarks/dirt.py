"""The topic recipe on text as people have it: with footers, banners, copies and junk."""

import numpy as np
from sklearn.cluster import KMeans
from sklearn.metrics import normalized_mutual_info_score

from .common import topic_recipe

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


# Each keeps the original documents first, and in their order.
KINDS = {
    "clean": lambda texts, rng: texts,
    "one of three footers on half": footers,
    "a numbered banner on half": banner,
    "one signature on all": signature,
    "ten copies of each": even_copies,
    "1 to 200 copies of each": uneven_copies,
    "10% more one-word lines": junk_lines,
}
SETS = ["agnews", "stackov.", "banking", "bbc", "zh", "sna"]
N_SEEDS = 5


def score(dirty, labels, seed, **settings):
    """Fit the recipe on all the rows in random order, and cluster the original documents'."""
    order = np.random.default_rng(seed).permutation(len(dirty))
    recipe = topic_recipe().set_params(gloveembedder__random_state=seed, **settings)
    features = recipe.fit_transform([dirty[row] for row in order])[np.argsort(order)[: len(labels)]]
    kmeans = KMeans(len(set(labels)), n_init=3, random_state=seed)
    return normalized_mutual_info_score(labels, kmeans.fit_predict(features))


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
