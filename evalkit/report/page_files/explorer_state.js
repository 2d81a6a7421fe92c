// The explorer's state is the address, and nothing else. `address` is page.js's.

const State = {
  /** What the address asks for, with engines and the sample as places in the index. */
  read() {
    const asked = address();
    const place = (among, name) => (among.includes(name) ? among.indexOf(name) : null);
    const engine = place(index.engines, asked.get("engine"));
    const other = place(index.engines, asked.get("against"));
    const against = engine === null || other === engine ? null : other;
    const confusion = asked.has("truth") || asked.has("output") ? ["truth", "output"].map((side) => asked.get(side) ?? "") : null;
    const names = State.sampleNames();
    const sample = names.map((name) => place(index.ids, name)).find((found) => found !== null) ?? null;
    return {
      ...Object.fromEntries(["group", "status", "error", "sort", "search", "worse"].map((name) => [name, asked.get(name) ?? ""])),
      engine, against, confusion, sample,
      engines: engine === null ? index.engines.map((_, n) => n) : [engine, against].filter((each) => each !== null),
      unknown: sample === null ? names[0] : undefined,
      linked: lists[parseInt(asked.get("list"))] ?? (confusion && sample !== null ? [index.ids[sample]] : null),
      raw: asked.has("raw"),
    };
  },

  /** What `sample=` may mean. A name that was typed may hold a bare `+`, `%` or `&`. */
  sampleNames() {
    const rest = /[#&]sample=(.+)/.exec(location.hash)?.[1];
    if (!rest) return [];
    const decoded = (text) => new URLSearchParams(`name=${text.replace(/[+&]/g, encodeURIComponent)}`).get("name");
    const typed = rest.split(/&(?:view|engine|against|worse|group|status|error|sort|search|list|truth|output|raw)=/)[0];
    return [decoded(typed), typed, address().get("sample")];
  },

  /** Changes the address; null or "" takes a name out. A run of typing is one step of history. */
  change(changes, { typing = false } = {}) {
    const known = State.read().sample;
    const [names, asked] = [State.sampleNames(), address()];
    if (names.length) asked.set("sample", index.ids[known] ?? names[0]);
    asked.delete("section");
    for (const [name, value] of Object.entries({ view: "samples", ...changes })) {
      if (value === null || value === "") asked.delete(name);
      else asked.set(name, value);
    }
    // With the sample last, nothing after it can pass for a part of its name.
    const ordered = [...asked].sort(([a], [b]) => (a === "sample") - (b === "sample"));
    const hash = `#${new URLSearchParams(ordered)}`.replaceAll("+", "%20");
    if (hash === location.hash) return;
    history[typing && history.state?.typing ? "replaceState" : "pushState"]({ typing }, "", hash);
  },
};
