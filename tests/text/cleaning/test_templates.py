import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from sklearn_wordspace import CooccurrenceVectorizer, describe_clusters, topic_pipeline
from tests.samples import topical_documents

RNG = np.random.default_rng(0)
MESSAGES = [" ".join(f"m{kind}{letter}" for letter in "ghijklmnopqrstuv") for kind in range(6)]
LETTERS = str.maketrans("0123456789", "ghijklmnop")
FOOTER = "This message is confidential, and meant only for the person to whom it is addressed"


@pytest.fixture(autouse=True)
def seeded():
    RNG.bit_generator.state = np.random.default_rng(0).bit_generator.state


def pick(name, n=40, longest=1):
    """One of n values for a slot, which have from one word up to `longest`."""
    number = RNG.integers(n)
    return " ".join(
        f"{name}{number}{letter}".translate(LETTERS) for letter in "xyz"[: 1 + number % longest]
    )


FORMS = {
    "letter": lambda text: f"Dear {pick('first')} {pick('last')}, {text}",
    "unique names": lambda text: " ".join([*(pick(f"{n}n", 10**9) for n in "pqrs"), text]),
    "one pool": lambda text: f"Dear {pick('name')} {pick('name')}, {text}",
    "list": lambda text: f"To: {' '.join(pick('name') for _ in range(RNG.integers(2, 7)))}. {text}",
    "log": lambda text: (
        f"2024-03-{RNG.integers(30)} {pick('level', 3)} {pick('host', 9, 3)} "
        f"{pick('service', 6, 3)} {pick('user', 30, 2)}: {text}"
    ),
    "fields": lambda text: (
        f"{text} for {pick('firm', 9, 3)} in {pick('town', 9, 3)} by {pick('clerk', 9, 3)} "
        f"at {pick('street', 9, 3)} near {pick('place', 9, 3)}"
    ),
    "numbered": lambda text: f"Alert {RNG.integers(10**9)}: {text}",
    "footer on half": lambda text: FORMS["letter"](text) + f" {FOOTER}" * RNG.integers(2),
}


@pytest.mark.parametrize("form", FORMS)
def test_form_letters_keep_their_text(form):
    kinds = np.arange(600) % 6
    model = topic_pipeline(random_state=0)
    topics = model.fit_predict([FORMS[form](MESSAGES[kind]) for kind in kinds])
    assert adjusted_rand_score(kinds, topics) == 1
    assert set(" ".join(MESSAGES).split()) <= set(model[0].vocabulary_)
    assert "confidential" not in model[0].vocabulary_


@pytest.mark.parametrize("form", ["log", "numbered"])
def test_alerts_among_other_documents_get_their_topics(form):
    texts, labels = topical_documents(900, length=12)
    alerts = [FORMS[form](MESSAGES[n % 3]) for n in range(300)]
    topics = topic_pipeline(6, random_state=0).fit_predict([*texts, *alerts])
    assert adjusted_rand_score(np.r_[labels, 3 + np.arange(300) % 3], topics) > 0.98


@pytest.mark.parametrize(
    ("length", "n_words"), [(3, 30), (4, 30), (14, 10**6), (80, 60), (300, 99)]
)
@pytest.mark.parametrize("step", [1, 2])
def test_a_footer_goes_from_documents_of_any_length(length, n_words, step):
    texts = [" ".join(pick("w", n_words) for _ in range(length)) for _ in range(80)]
    model = CooccurrenceVectorizer(window="document", min_count=1)
    assert (
        "confidential"
        not in model.fit(
            [f"{text} {FOOTER * (n % step == 0)}" for n, text in enumerate(texts)]
        ).vocabulary_
    )


def test_a_description_shows_what_was_dropped_from_its_own_documents(tmp_path):
    texts = topical_documents(200)[0]
    model = topic_pipeline(3, random_state=0).fit([f"{text}\n<i>{FOOTER}.</i>" for text in texts])
    later = [f"{FOOTER.upper()}! {text}" if n % 4 == 0 else text for n, text in enumerate(texts)]
    description = describe_clusters(model, later)
    assert description.boilerplate == ((FOOTER.upper(), 0.25),)
    assert f"from 25% of the documents: {FOOTER.upper()}" in repr(description)
    description.write_html(page := tmp_path / "page.html")
    assert f"{FOOTER.upper()}</p><small>in 25%" in page.read_text(encoding="utf-8")
    assert describe_clusters(model, texts).boilerplate == ()
    assert describe_clusters(model, later, n_documents=0).boilerplate == ()
