// The filters, and the list of the samples that pass them.

const List = (() => {
  const ROWS = 50;
  const form = byId("controls");
  const hasRates = index.errors.some((row) => row.some((errors) => errors !== null));
  const byName = new Intl.Collator("en", { numeric: true }).compare;
  const ascending = (figure) => (a, b) => (figure(a) ?? Infinity) - (figure(b) ?? Infinity) || 0;
  const descending = (figure) => (a, b) => (figure(b) ?? -Infinity) - (figure(a) ?? -Infinity) || 0;
  const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

  /** Errors on a blank page have no share, so they stand for it. */
  function share(engine, sample) {
    const errors = index.errors[engine][sample];
    return errors === null ? null : errors / (index.sizes[engine][sample] || 1);
  }

  function figures(sample, engines) {
    const read = engines.filter((engine) => index.status[engine][sample] !== null);
    const shares = read.map((engine) => share(engine, sample)).filter((each) => each !== null);
    return {
      sample, shares,
      statuses: read.map((engine) => statusOf(engine, sample)),
      errors: sum(read.map((engine) => index.errors[engine][sample])),
      mean: shares.length ? sum(shares) / shares.length : null,
      lag: shares.length === 2 ? shares[0] - shares[1] : null,
      gap: shares.length ? Math.max(...shares) - Math.min(...shares) : index.disagreement[sample],
    };
  }

  function groupAsked(state) {
    for (const { name, levels, members } of index.groups) {
      const level = levels.findIndex((each) => `${name}: ${each}` === state.group);
      if (level >= 0) return { members, level };
    }
    return null;
  }

  /** Those that make sense now, as {name: [title, comparison]}. The first is the default. */
  function orders(state) {
    const [one, other] = state.engines.map((engine) => index.engines[engine]);
    const compared = hasRates && state.against !== null;
    const members = (groupAsked(state) ?? index.groups[0])?.members;
    return {
      ...(compared && state.worse !== "against" && { behind: [`${one} worse first`, descending((row) => row.lag)] }),
      ...(compared && state.worse !== "engine" && { ahead: [`${other} worse first`, ascending((row) => row.lag)] }),
      ...(hasRates && {
        worst: ["Worst first", descending((row) => row.mean)],
        best: ["Best first", ascending((row) => row.mean)],
        errors: ["Most errors", descending((row) => row.errors)],
      }),
      ...(index.engines.length > 1 && (!hasRates || state.engines.length > 1) && {
        gap: ["Engines differ most", descending((row) => row.gap)],
      }),
      name: ["Name", (a, b) => byName(index.ids[a.sample], index.ids[b.sample])],
      ...(members && { group: ["Group", ascending((row) => members[row.sample])] }),
      status: ["Failures first", descending((row) => row.statuses.filter((each) => each !== "ok").length)],
    };
  }

  function matching(state) {
    const [linked, group, search] = [state.linked && new Set(state.linked), groupAsked(state), state.search.toLowerCase()];
    const sign = state.against === null ? undefined : { engine: 1, against: -1, neither: 0 }[state.worse];
    const hasError = ({ shares }) => shares.length && (state.error === "none" ? !sum(shares) : Math.max(...shares) > Number(state.error));
    const known = orders(state);
    return index.ids
      .map((_, sample) => figures(sample, state.engines))
      .filter((row) =>
        row.statuses.length
        && (!linked || linked.has(index.ids[row.sample]))
        && (!group || group.members[row.sample] === group.level)
        && (!state.status || row.statuses.includes(state.status))
        && (!state.error || hasError(row))
        && (sign === undefined || (row.lag !== null && Math.sign(row.lag) === sign))
        && index.ids[row.sample].toLowerCase().includes(search))
      .sort((Object.hasOwn(known, state.sort) ? known[state.sort] : Object.values(known)[0])[1])
      .map((row) => row.sample);
  }

  function showControls(state) {
    const offer = (select, choices) => select.replaceChildren(...choices.map(([value, title]) => new Option(title, value)));
    const [engine, against] = [index.engines[state.engine] ?? "", index.engines[state.against] ?? ""];
    offer(form.sort, Object.entries(orders(state)).map(([name, [title]]) => [name, title]));
    offer(form.worse, [["", "Either"], ["engine", engine], ["against", against], ["neither", "Neither"]]);
    for (const [name, value] of Object.entries({ ...state, engine, against })) {
      const control = form.elements[name];
      if (control && control.value !== value) control.value = value;
      if (control?.selectedIndex < 0) control.selectedIndex = 0;
    }
    for (const option of form.against.options) option.disabled = Boolean(engine) && option.value === engine;
    const several = index.engines.length > 1;
    const useful = {
      engine: several, against: several, worse: hasRates && against, error: hasRates,
      group: index.groups.length, status: index.statuses.length > 1 || state.status,
    };
    for (const [name, shown] of Object.entries(useful)) form.elements[name].parentNode.hidden = !shown;
    // Print has no controls, and a filtered list must not pass for the whole.
    byId("chosen").textContent = [...form.elements].filter((each) => each.value && !each.parentNode.hidden)
      .map((each) => `${each.parentNode.firstChild.data.trim()}: ${each.selectedOptions?.[0].text ?? each.value}`).join(" · ");
    const side = (text) => (text ? quoted(text) : "nothing");
    byId("followed").hidden = !state.linked && !state.confusion;
    byId("followed").firstChild.replaceChildren(...(state.confusion
      ? ["Only where ", side(state.confusion[0]), " was read as ", side(state.confusion[1]), "."]
      : [`Only the ${plural(state.linked?.length ?? 0, index.noun)} that the link led to.`]));
  }

  function figureOf(engine, sample) {
    const status = statusOf(engine, sample);
    return status && (failed(status) ? "failed" : rateOf(engine, sample));
  }

  const hasFigures = (sample, engines) => engines.some((engine) => figureOf(engine, sample));

  function row(sample, state, open) {
    // Each engine keeps its place in the key's order, which tells it where colour does not.
    const figure = (engine) => element("span", { title: index.engines[engine] }, swatch(engine), figureOf(engine, sample) || "–");
    const apart = index.disagreement[sample];
    const button = element("button", { value: sample, tabIndex: sample === open ? 0 : -1, ariaCurrent: sample === open ? "true" : null },
      element("bdi", {}, index.ids[sample]),
      element("small", {}, hasFigures(sample, state.engines) && state.engines.map(figure), apart !== undefined && `differ by ${percent(apart)}`));
    return element("li", {}, button);
  }

  /** Shows the stretch of the list that holds the open sample. */
  function show(state, matches, open) {
    showControls(state);
    const start = ROWS * Math.floor(Math.max(0, matches.indexOf(open)) / ROWS);
    const shown = matches.slice(start, start + ROWS);
    const range = shown.length < matches.length ? `${count(start + 1)} to ${count(start + shown.length)} of ` : "";
    byId("count").textContent = range + plural(matches.length, index.noun);
    byId("figured").textContent = hasRates && shown.length ? `Figures: ${index.rate.title}` : "";
    byId("engine-key").hidden = state.engines.length < 2 || !shown.some((sample) => hasFigures(sample, state.engines));
    byId("engine-key").replaceChildren("In order: ",
      ...state.engines.map((engine) => element("span", {}, swatch(engine), element("bdi", {}, index.engines[engine]))));
    byId("pager").hidden = !range;
    for (const [id, sample] of [["earlier", matches[start - ROWS]], ["later", matches[start + ROWS]]]) {
      Object.assign(byId(id), { value: sample, disabled: sample === undefined });
    }
    const list = byId("list");
    list.replaceChildren(...shown.map((sample) => row(sample, state, open)));
    const current = list.querySelector("[aria-current]") ?? list.querySelector("button");
    if (current) current.tabIndex = 0;
  }

  function reveal() {
    const [list, current] = [byId("list"), byId("list").querySelector("[aria-current]")];
    const top = current?.offsetTop ?? 0;
    list.scrollTop = Math.min(top, Math.max(list.scrollTop, top + (current?.offsetHeight ?? 0) - list.clientHeight));
  }

  byId("list").addEventListener("keydown", (event) => {
    const item = event.target.closest("li");
    const next = { ArrowDown: item?.nextSibling, ArrowUp: item?.previousSibling }[event.key];
    if (!next) return;
    event.preventDefault();
    next.firstChild.focus();
  });
  for (const label of index.engines) for (const select of [form.engine, form.against]) select.add(new Option(label, label));
  for (const status of index.statuses) form.status.add(new Option(STATUSES[status], status));
  for (const { name, levels } of index.groups) {
    const options = levels.map((level) => new Option(`${name}: ${level}`, `${name}: ${level}`));
    form.group.append(element("optgroup", { label: name }, options));
  }
  return { matching, show, reveal };
})();
