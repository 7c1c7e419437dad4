"""How the files beside this one were written, with release 0.2.0. Never write them again."""

import json
from pathlib import Path

import joblib

from sklearn_wordspace import describe_clusters, novelty_scores, topic_pipeline

FOLDER = Path(__file__).parent
FOOTER = "this message was sent from the help desk and needs no answer at all"
SUBJECTS = (
    ["kittens", "chase", "little", "garden", "mice", "milk"],
    ["bankers", "lend", "borrowed", "money", "interest", "loans"],
)
TRAINING = [
    f"{words[a]} {words[b]} {words[(a + b + 1) % 6]} {words[a * b % 6]}. {FOOTER * (a % 2)}"
    for words in SUBJECTS
    for a in range(6)
    for b in range(6)
]
LATER = [f"Kittens chase mice. {FOOTER}", "the bankres' intrest", "money won't last", "qqq"]


def outputs_of(model):
    return {
        "features": model[:-1].transform(LATER).tolist(),
        "labels": model.predict(LATER).tolist(),
        "novelty": novelty_scores(model, LATER).tolist(),
    }


if __name__ == "__main__":
    from sklearn_wordspace.cli.models import save_model

    model = topic_pipeline(2, random_state=0).set_params(gloveembedder__n_components=4)
    description = describe_clusters(model.fit(TRAINING), TRAINING)
    assert model[0].boilerplate_share_ > 0
    joblib.dump(model, FOLDER / "topics.joblib", compress=9)
    joblib.dump(description, FOLDER / "description.joblib", compress=9)
    save_model(model, {0: "first", 1: "second"}, "body", FOLDER / "topics.skops")
    model[1].vectors_.save(FOLDER / "vectors.npz")
    others = {"description": repr(description), "typo": model[1].vectors_["intrest"].tolist()}
    (FOLDER / "outputs.json").write_text(json.dumps(outputs_of(model) | others) + "\n")
