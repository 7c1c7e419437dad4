"""Finding a question's class when every long word has a typo."""

import re
from string import ascii_lowercase

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.neighbors import KNeighborsClassifier

from .common import topic_recipe


def with_typos(texts, random):
    """Drop, add, change or swap one letter, anywhere in each word of four or more."""

    def slip(match):
        word, letter = match[0], random.choice(list(ascii_lowercase))
        head, (here, following), tail = np.split(
            np.array(list(word)), random.integers(len(word) - 1) + np.array([0, 2])
        )
        forms = [[following], [letter, here, following], [letter, following], [following, here]]
        return "".join([*head, *forms[random.integers(4)], *tail])

    return [re.sub(r"[A-Za-z]{4,}", slip, text) for text in texts]


def nearest_question(data):
    models = {
        "topic recipe": topic_recipe(),
        "without subwords": topic_recipe().set_params(gloveembedder__subwords=False),
        "character TF-IDF": TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 5)),
    }
    rows, random = [[name] for name in models], np.random.default_rng(0)
    for name in ("banking", "clinc"):
        texts, labels = data.labelled(name)
        asked, kept = np.split(random.permutation(len(texts)), [len(texts) // 5])
        queries = [texts[row] for row in asked]
        both = (queries, with_typos(queries, random))
        for row, model in zip(rows, models.values(), strict=True):
            known = model.fit_transform([texts[place] for place in kept])
            nearest = KNeighborsClassifier(1, metric="cosine").fit(known, labels[kept])
            row += [nearest.score(model.transform(some), labels[asked]) for some in both]
    return {"typos": [["", "banking", "with typos", "clinc", "with typos"], *rows]}
