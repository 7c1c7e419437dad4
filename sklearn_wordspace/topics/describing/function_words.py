"""Telling the words that can name a topic from those that only hold a sentence together."""

import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import stopwordsiso
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from ...text.tokenizing.spelling import Spelling

#: A language is present if the roots of its listed words' shares of all tokens sum to this. That
#: takes three words at least, since languages happen to share some.
PRESENCE = 0.6
_COMMON_WORDS = 2000

# The published lists also have words that can well be a subject.
_SUBJECTS = {
    "en": "amount back bill bottom call cry detail empty fill fire front full interest mill move "
    "name serious show side system thick thin top",
    "de": "gott mann menschen ordnung recht tag uhr zeit",
    "es": "acuerdo cuenta empleo estados final horas lugar pais tarde tiempo trabajo valor",
    "fr": "début droite essai état force parole personnes pièce retour sein sujet valeur voie",
    "id": "jawaban kasus masalah rasa tempat waktu",
    "it": "attesa casa città comprare consiglio cortesia futuro governo gruppo lavoro ministro "
    "mondo nome paese posto registrazione tempo titolo vita",
    "ko": "아이 시간 전자",
    "pt": "apoio área conselho estado grupo ligado local nome número obra pontos povo sistema "
    "tempo trabalhar trabalho valor viagem",
    "ru": "вода война время город деньги дверь дом дорога жена женщина жизнь земля книга комната "
    "мать машина место москва народ окно отец работа работать ребенок россия свет стол страна "
    "улица",
}
# scikit-learn's lacks contractions, and what mail and messages add.
_LACKING = (
    "aren't can't couldn't did didn didn't didnt does doesn doesn't doesnt doing don don't dont "
    "fw fwd got hadn't hasn't haven't having he'd he'll http https i'd i'll i'm i've im isn isn't "
    "ive just let mailto rt "
    "said says shall she'd she'll shouldn't they'd they'll they're they've ur ve "
    "want wasn't we'd we'll we're we've weren't won't wont wouldn't www you'd you'll you're you've "
    "bitte bin hab ค่ะ คะ ครับ คับ นะ จ้า กู มึง ผม แบบนี้ ไม่มี ทำไม ไหม มั้ย เนี่ย بس "
    "مش اللي جدا فقط انا أنا يوجد ليس كنت "
    "저의 있는 없는 하는 대한 제가 저는 너무 정말"
)
_ENGLISH = (ENGLISH_STOP_WORDS - set(_SUBJECTS["en"].split())) | set(_LACKING.split())

_HAS_LETTER = re.compile(r"[^\W\d_]").search
# A lone letter, a link's host, the short runs of hiragana in which Japanese writes its grammar,
# or a Korean verb in its polite form.
_SAYS_NOTHING = re.compile(
    r"[^\u3400-\U0003ffff]|[\w-]+(?:\.[\w-]+)+|[\u3041-\u309f]{2,3}|.*니다"
).fullmatch


def is_wordlike(token: str) -> bool:
    """Tell a word from punctuation, a number, a link or a scrap."""
    return bool(_HAS_LETTER(token)) and not _SAYS_NOTHING(token)


def function_words(words: Sequence[str], counts: np.ndarray, speller: Spelling) -> set[str]:
    """Return those of English, and of each other language that a text's `words` show."""
    common = np.argsort(-counts, kind="stable")[:_COMMON_WORDS].tolist()
    roots = np.sqrt(counts[common] / max(counts.sum(), 1)).clip(max=PRESENCE / 2.5).tolist()
    left = {words[at].lower(): root for at, root in zip(common, roots, strict=True)}
    left = {word: root for word, root in left.items() if not (word.isascii() and len(word) == 1)}
    found = set(_ENGLISH)
    while True:
        unexplained = left.keys() - found
        scores = [sum(map(left.__getitem__, sorted(unexplained & one))) for one in _lists(speller)]
        if max(scores) < PRESENCE:
            return found
        found |= _lists(speller)[np.argmax(scores)]


@lru_cache(4)
def _lists(speller: Spelling) -> list[set[str]]:
    lists = []
    for language in sorted(stopwordsiso.langs() - {"en"}):
        listed = stopwordsiso.stopwords(language) - set(_SUBJECTS.get(language, "").split())
        lists.append(set(filter(_HAS_LETTER, speller("\n".join(listed)).split("\n"))))
    return lists
