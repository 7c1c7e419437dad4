"""How good the topic pipeline's topics are, and how well they last."""

from itertools import pairwise

import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn.cluster import KMeans
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import adjusted_rand_score, f1_score, roc_auc_score
from sklearn.metrics import normalized_mutual_info_score as nmi
from sklearn.metrics.cluster import contingency_matrix

from sklearn_wordspace import TopicClusterer, TopicModel, novelty_scores, topic_pipeline

from .clustering import reshaped
from .common import (
    EVERYDAY,
    RATIO_HEADER,
    SETS,
    for_peers,
    in_new_process,
    lsa,
    peak_bytes,
    ratio_row,
    tfidf,
    timed,
)

N_SEEDS = 5
FOURTEEN = [*SETS, *EVERYDAY]


def agreement(first, second):
    """Return the share of the documents in matching topics, under the best one-to-one match."""
    table = contingency_matrix(first, second)
    return table[linear_sum_assignment(-table)].sum() / len(first)


def five_labels(labels, seed):
    order, known = np.random.default_rng(seed).permutation(len(labels)), np.full(len(labels), -1)
    for label in np.unique(labels):
        known[order[labels[order] == label][:5]] = label
    return known


def measure(texts, labels):
    """Return the mean of each figure over some seeds of the whole pipeline."""
    labels = np.unique(labels, return_inverse=True)[1]
    k, segmented, runs, figures = labels.max() + 1, for_peers(texts), [], []
    sparse = tfidf().fit_transform(segmented)
    peer = lsa().set_params(truncatedsvd__n_components=min(100, *sparse.shape))
    dense = peer.fit_transform(segmented)
    for seed in range(N_SEEDS):
        X = topic_pipeline(random_state=seed)[:-1].fit_transform(texts)
        given, auto = (TopicClusterer(n, random_state=seed).fit(X).labels_ for n in (k, "auto"))
        known = five_labels(labels, seed)
        guided = TopicClusterer(k, random_state=seed).fit_predict(X, known_labels=known)
        guessed = (
            LogisticRegression(alpha=0.01)
            .fit(sparse[known >= 0], known[known >= 0])
            .predict(sparse)
        )
        runs.append(given)
        figures.append(
            {
                "NMI": nmi(labels, given),
                "with KMeans": nmi(labels, KMeans(k, random_state=seed).fit_predict(X)),
                "LSA, KMeans": nmi(labels, KMeans(k, random_state=seed).fit_predict(dense)),
                "NMI, auto": nmi(labels, auto),
                "ARI": adjusted_rand_score(labels, given),
                "ARI, auto": adjusted_rand_score(labels, auto),
                "five labels": np.mean((guided == labels)[known < 0]),
                "five, TF-IDF": np.mean((guessed == labels)[known < 0]),
                "topics": auto.max() + 1,
            }
        )
    means = {name: np.mean([run[name] for run in figures]) for name in figures[0]}
    chosen = f"{means.pop('topics'):.0f} of {k}"
    return chosen, means | {"seeds agree": np.mean([agreement(*pair) for pair in pairwise(runs)])}


def table_of(corpora):
    results = {name: measure(*corpus) for name, corpus in corpora.items()}
    rows = [[name, chosen, *figures.values()] for name, (chosen, figures) in results.items()]
    header = ["", "auto finds", *next(iter(results.values()))[1]]
    return [header, *rows, ["mean", "", *np.mean([row[2:] for row in rows], axis=0)]]


def fourteen_sets(data):
    return {"topics": table_of({name: data.labelled(name) for name in FOURTEEN})}


def other_shapes(data):
    def part(name, n_documents, n_classes):
        texts, labels = data.labelled(name)
        rng = np.random.default_rng(11)
        rows = np.flatnonzero(np.isin(labels, rng.permutation(np.unique(labels))[:n_classes]))
        rows = rng.permutation(rows)[:n_documents]
        return [texts[row] for row in rows], labels[rows]

    small = {
        "100 sna": part("sna", 100, 4),
        "100 clinc": part("clinc", 100, 5),
        "300 banking": part("banking", 300, 8),
        "1,000 ohsumed": part("ohsumed", 1000, 6),
    }
    return reshaped(data) | small


def unseen_corpora(data):
    return {"unseen": table_of(other_shapes(data))}


def _refit(texts, n_old, seed):
    """Fit on the first documents, then on all; return the model and the first fit's topics."""
    model = TopicModel(warm_start=True, random_state=seed)
    before = model.fit_predict(texts[:n_old])
    n_before = max(model.parents_)
    return model.fit(texts), before, [topic for topic in model.topics_ if topic > n_before]


def _new_class(texts, labels, label, seed):
    """Return a class's best F1 in a plain fit, and in a refit to which it is new."""
    others, own = np.flatnonzero(labels != label), np.flatnonzero(labels == label)
    n_old = min(len(others), 4 * len(texts) // 5)
    rows = np.r_[others[:n_old], own[: n_old // 4], others[n_old:]][: n_old + n_old // 4]
    chosen, truth = [texts[row] for row in rows], labels[rows] == label
    plain = topic_pipeline(len(set(labels)), random_state=seed).fit_predict(chosen)
    model, _, new = _refit(chosen, n_old, seed)
    opened = [f1_score(truth, model.labels_ == topic) for topic in new]
    return max(f1_score(truth, plain == topic) for topic in set(plain[truth])), max(
        opened, default=0
    )


def in_service(data):
    rows = []
    for name in FOURTEEN:
        texts, labels = data.labelled(name)
        rng = np.random.default_rng(0)
        order = rng.permutation(len(texts))
        texts, labels, n_old = [texts[row] for row in order], labels[order], 4 * len(texts) // 5
        model, before, new = _refit(texts, n_old, 0)
        kept = np.mean(model.predict(texts[:n_old]) == before)
        tried = [_new_class(texts, labels, c, 0) for c in rng.permutation(np.unique(labels))[:3]]
        found = [refit for plain, refit in tried if plain >= 0.7]
        opened = str(len(new))
        rows.append([name, kept, opened, str(len(found)), np.mean(found) if found else ""])
    total = sum(int(row[3]) for row in rows)
    pooled = sum(int(row[3]) * (row[4] or 0) for row in rows) / total
    rows.append(["all", np.mean([row[1] for row in rows]), "", str(total), pooled])
    header = ["", "keep their topic", "topics opened", "classes held back", "their F1"]

    texts, themes = data.labelled("clinc", "theme")
    outliers, figures = data.out_of_scope(), []
    for seed in range(N_SEEDS):
        order = np.random.default_rng(seed).permutation(len(texts))
        training, usual = np.split(np.array(texts, object)[order], [4 * len(texts) // 5])
        truth = np.r_[np.zeros(len(usual)), np.ones(len(outliers))]
        scores = novelty_scores(
            topic_pipeline(random_state=seed).fit(training), [*usual, *outliers]
        )
        cut = topic_pipeline(150, random_state=seed).fit(texts)[-1].themes(10)
        direct = topic_pipeline(10, random_state=seed).fit_predict(texts)
        figures.append([roc_auc_score(truth, scores), nmi(themes, cut), nmi(themes, direct)])
    names = [
        "`novelty_scores`, AUC on out-of-scope requests",
        "150 topics cut to 10 themes, NMI with the 10 domains",
        "10 topics directly",
    ]
    return {
        "refit": [header, *rows],
        "clinc": [["", "clinc"], *zip(names, np.mean(figures, axis=0), strict=True)],
    }


def _fit_rows(model, data, n_rows):
    """Return the seconds, and the memory above the input's, to cluster one-line documents."""
    titles = data.labelled("stackov.")[0]
    vectors = topic_pipeline(random_state=0)[:-1].fit_transform(titles)
    rng, X = np.random.default_rng(0), np.empty((n_rows, vectors.shape[1]), np.float32)
    for part in np.array_split(X, 100):
        first, second = vectors[rng.integers(len(vectors), size=(2, len(part)))]
        part[:] = first + 0.5 * second
    model.fit(X[:2000])
    before = peak_bytes()
    return timed(model.fit, X)[1], peak_bytes() - before


def million_rows(data):
    rows = []
    for n_rows in (10_000, 50_000) if data.quick else (250_000, 1_000_000):
        (ours, grown), (theirs, _) = (
            in_new_process(_fit_rows, model, data, n_rows)
            for model in (TopicClusterer(random_state=0), KMeans(100, random_state=0))
        )
        work = f"`TopicClusterer()`, {n_rows:,} rows, {grown / 1e6:.0f} MB above the input"
        rows.append(ratio_row(work, "`KMeans(100)`", ours, theirs))
    return {"million": [RATIO_HEADER, *rows]}
