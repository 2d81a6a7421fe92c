// The engines' texts, marked against the truth. results/differences.py says what a run is.

const Texts = (() => {
  const RIGHT_TO_LEFT = /[\p{sc=Arab}\p{sc=Hebr}\p{sc=Syrc}\p{sc=Thaa}\p{sc=Nkoo}\p{sc=Adlm}]/gu;
  const UNSEEN = /([\p{C}\p{Z}\p{Default_Ignorable_Code_Point}])/u;
  const LONGEST_NAMED = 12;
  const matches = (run) => typeof run === "string";
  const side = (runs, which) => runs.map((run) => (matches(run) ? run : run[which])).join("");

  /** By most of the letters, as a line of Persian may well start with a Latin word. */
  function direction(truth) {
    const others = truth.replace(RIGHT_TO_LEFT, "");
    return truth.length - others.length > (others.match(/\p{L}/gu)?.length ?? 0) ? "rtl" : "ltr";
  }

  /** Text in which what has no shape is given one. */
  function visible(text, keepLines) {
    const tag = (name) => element("small", { className: "unseen", dir: "ltr" }, name);
    return text.split(UNSEEN).map((part, place) => {
      if (place % 2 === 0) return part;
      if (part === "\n") return keepLines ? "↵\n" : "↵";
      if (part === " ") return text.trim() ? part : "␣";
      return tag(index.names[part] ?? `U+${part.codePointAt(0).toString(16).toUpperCase().padStart(4, "0")}`);
    });
  }

  /** A difference's characters that the eye cannot tell, on each side. A long one needs no names. */
  function named([truth, output]) {
    const own = (text, other) => [...new Set(text)].filter((c) => Object.hasOwn(index.names, c) && !other.includes(c));
    return Math.max(truth.length, output.length) > LONGEST_NAMED ? [[], []] : [own(truth, output), own(output, truth)];
  }

  /** Each engine's runs, cut at the line breaks that all of them match, so that lines stay together. */
  function passages(reads) {
    const breaks = reads.map((runs) => {
      const found = new Set();
      let offset = 0;
      for (const run of runs) {
        if (matches(run)) for (const { index: at } of run.matchAll(/\n/g)) found.add(offset + at);
        offset += (matches(run) ? run : run[0]).length;
      }
      return found;
    });
    const sameTruth = new Set(reads.map((runs) => side(runs, 0))).size === 1;
    const cut = reads.map((runs) => {
      const pieces = [[]];
      let offset = 0;
      for (const run of runs) {
        for (const part of matches(run) ? run.split(/(\n)/).filter(Boolean) : [run]) {
          if (part === "\n" && sameTruth && breaks.every((each) => each.has(offset))) pieces.push([]);
          else pieces.at(-1).push(part);
          offset += (matches(part) ? part : part[0]).length;
        }
      }
      return pieces;
    });
    const all = cut[0]?.map((_, place) => cut.map((pieces) => pieces[place])) ?? [];
    // Line breaks at the end of the truth begin no further line.
    const hasText = (passage) => passage.flat().some((run) => !matches(run) || run.trim());
    return all.slice(0, all.findLastIndex(hasText) + 1);
  }

  /** What is set as one pair: a difference, or the whole word where letters join or run leftward. */
  function groups(runs, byWord) {
    if (!byWord) return runs.map((run) => [run]);
    const words = [[]];
    for (const part of runs.flatMap((run) => (matches(run) ? run.split(/(\s+)/) : [run]))) {
      if (matches(part) && /\s/.test(part)) words.push([part], []);
      else words.at(-1).push(part);
    }
    return words;
  }

  /** A passage as elements. `claim(run, marks)` is told of each difference that is marked. */
  function marked(runs, wanted, claim) {
    const byWord = (side(runs, 0) + side(runs, 1)).search(RIGHT_TO_LEFT) >= 0;
    return groups(runs.map((run) => (matches(run) || wanted(run) ? run : run[0])), byWord).map((group) => {
      if (group.every(matches)) return group.join("");
      const [truth, output] = [element("bdi", { className: "was" }), element("bdi", { className: "now" })];
      for (const run of group) {
        const both = matches(run) ? [run, run] : ["del", "ins"].map((tag, n) => run[n] && element(tag, {}, visible(run[n], n === 0)));
        truth.append(both[0]);
        output.append(both[1]);
        if (!matches(run)) claim(run, both.filter(Boolean));
      }
      const sides = [truth, output].filter((each) => each.textContent);
      return element("span", { className: byWord ? "pair word" : "pair" }, sides[0], sides[1] && element("span", { className: "to" }), sides[1]);
    });
  }

  return { matches, side, direction, visible, named, passages, marked };
})();
