"""English's function words. Those of other languages are told only by their statistics."""

from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

# scikit-learn's list also has words that can well be a subject, and lacks contractions.
_SUBJECTS = (
    "amount back bill bottom call cry detail empty fill fire front full interest mill move name "
    "serious side system thick thin top"
)
_LACKING = (
    "aren't can't couldn't did didn didn't does doesn doesn't doing don don't dont got hadn't "
    "hasn't haven't having he'd he'll i'd i'll i'm i've im isn isn't just let s said says shall "
    "she'd she'll shouldn't t they'd they'll they're they've u ve want wasn't we'd we'll we're "
    "we've weren't won't wouldn't you'd you'll you're you've"
)
FUNCTION_WORDS = (ENGLISH_STOP_WORDS - set(_SUBJECTS.split())) | set(_LACKING.split())
