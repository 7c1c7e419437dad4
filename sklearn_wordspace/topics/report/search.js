// The search. It spells words as the tokenizer does, and also ignores accents.
const UNSPACED = "[\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}\\p{sc=Myanmar}ー]";
const isUnspaced = RegExp.prototype.test.bind(new RegExp(UNSPACED, "u"));
const WORD = /[\p{L}\p{N}\p{M}_]+(?:['״][\p{L}\p{M}]+)*(?:\+\+|#(?!\p{L}))?/gu;
const ALIKE = { ß: "ss", ς: "σ", ı: "i", ø: "o", ł: "l", đ: "d", æ: "ae", œ: "oe" };

function fold(text) {
  if (!/[^\0-\x5f\x61-\x7f]/.test(text)) return text.toLowerCase();
  return text
    .replace(/[’‘ʼ`´′＇׳]/g, "'")
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7\u064b-\u065f\u0640\p{Default_Ignorable_Code_Point}]/gu, "")
    .replace(/[ßςıøłđæœ]/g, (letter) => ALIKE[letter]);
}
const hebrewQuotes = (text) => text.replace(/"(?<=[א-ת]")(?=[א-ת])/g, "״");
const spell = (text) => hebrewQuotes(fold(text));

/** Return a pattern for each word and each phrase in quotes. Words match from their start. */
function patternsOf(query) {
  const parts = spell(query).split(/["“”„«»「」]/);
  const terms = parts.flatMap((part, at) => (at % 2 ? [part.match(WORD)] : (part.match(WORD) ?? []).map((word) => [word])));
  return terms.filter(Boolean).map((words) => {
    const inner = words.map((word) => word.replace(/\+/g, "\\+")).join("[^\\p{L}\\p{N}]+");
    const start = isUnspaced(words[0][0]) ? "" : `(?<!(?!${UNSPACED})[\\p{L}\\p{N}\\p{M}])`;
    return start + inner + (/\p{N}$/u.test(words.at(-1)) ? "(?!\\p{N})" : "");
  });
}

/** Return where in a text the search's words stand. */
function foundIn(text) {
  let spelled = "";
  const origins = [];
  for (const { segment, index } of new Intl.Segmenter().segment(text)) {
    const own = fold(segment);
    spelled += own;
    for (let at = 0; at < own.length; at++) origins.push([index, index + segment.length]);
  }
  const spans = [...hebrewQuotes(spelled).matchAll(state.pattern)].map((one) => [origins[one.index][0], origins[one.index + one[0].length - 1][1]]);
  return spans.filter(([from], at) => !at || from >= spans[at - 1][1]);
}

let spelledTexts;

function search() {
  const query = $("#search").value.trim(), sources = patternsOf(query);
  if (!sources.length) return update({ hits: null, pattern: null });
  const patterns = sources.map((source) => new RegExp(source, "u")), label = query.match(/^(?:topic )?(\d+)$/i)?.[1];
  const fits = (text) => patterns.every((pattern) => pattern.test(text));
  const isNamed = (place) => {
    const entry = entryOf(place), theme = entry.closest(".theme");
    const names = [...$$(".name, .keywords", entry), ...(theme ? [$("bdi", theme)] : [])];
    return data.nodes[place][0] === label || names.some((name) => fits(spell(name.textContent)));
  };
  spelledTexts ??= data.texts.map(spell);
  update({
    hits: [...spelledTexts.keys()].filter((row) => inGroup(row) && fits(spelledTexts[row])),
    named: new Set(data.bySize.filter(isNamed)),
    pattern: new RegExp(sources.join("|"), "gu"),
  });
}

let pending;
$("#search").oninput = () => {
  clearTimeout(pending);
  pending = setTimeout(() => {
    Object.assign(state, { topic: null, node: null });
    search();
  }, 120);
};
