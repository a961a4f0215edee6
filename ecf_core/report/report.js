"use strict";
// Draws the view that the address's fragment names. Text only ever enters the page as text nodes.
const MOST_FOUND = 48, FEW_TITLES = 5, ONE_ITEM = 0.75;
const run = JSON.parse(document.getElementById("data").textContent);
const main = document.querySelector("main"), searchBox = document.querySelector("input");
const tastes = new Map(run.tastes.map(taste => [taste.broad_taste, taste]));
const clusters = new Map(run.clusters.map(cluster => [cluster.cluster, cluster]));

function element(name, properties, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children.flat().filter(Boolean));
  return made;
}
const block = (className, ...children) => element("div", {className}, ...children);
const faint = text => block("ecf-faint", text);
const heading = (text, level = "h1") => element(level, {}, text);
const link = (text, view) => element("a", {href: `#${view}`}, text);
const percent = (share, digits = 0) => `${(100 * share).toFixed(digits)}%`;
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const titleOf = item => run.items[item][0];
const trail = (...links) => element("nav", {}, link("← All tastes", ""), links);
const oneOfEachGroup = list => [...Map.groupBy(list, cluster => cluster.group).values()].map(group => group[0]);

function table(columns, rows) {
  const row = (name, cells) => element("tr", {}, cells.map(cell => element(name, {}, cell)));
  return element("table", {}, row("th", columns), rows.map(cells => row("td", cells)));
}

function chips({tags, shares, weak_tags = []}) {
  return block("", tags.map((tag, place) => element(
    "span", {className: weak_tags.includes(tag) ? "ecf-tag ecf-weak" : "ecf-tag"},
    `${tag} `, element("span", {className: "ecf-share"}, percent(shares[place])))));
}

function card(subject, view, titles, facts) {
  const stripe = block("ecf-stripe");
  stripe.style.background = tastes.get(subject.broad_taste).colour;
  return block("", link(subject.name, view), subject.why && block("ecf-why", subject.why), chips(subject),
    titles.slice(0, 4).map(title => block("ecf-clipped", title)), faint(facts), stripe);
}
const tasteFacts = taste => `${percent(taste.share_of_likes, 1)} of likes · ${counted(taste.niches, "niche")}`;
const clusterFacts = cluster => `Audience ${cluster.audience.toLocaleString("en")} · ${counted(cluster.members, "member")}`;
const clusterCards = list => block("cards", oneOfEachGroup(list).map(cluster =>
  card(cluster, `cluster=${cluster.cluster}`, cluster.heaviest.map(([item]) => titleOf(item)), clusterFacts(cluster))));

const chart = figure => Object.assign(block("ecf-map"), {figure});

async function draw(place) {
  const lines = {gridcolor: "#9599ab40", zerolinecolor: "#9599ab40"};
  const font = {color: getComputedStyle(document.body).color, family: "system-ui, sans-serif"};
  const template = {layout: {font, paper_bgcolor: "#0000", plot_bgcolor: "#0000", xaxis: lines, yaxis: lines}};
  const {data, layout} = structuredClone(place.figure);
  await Plotly.newPlot(place, data, {...layout, template}, {displayModeBar: false, responsive: true});
  place.on("plotly_click", ({points: [point]}) => point.customdata && (location.hash = point.customdata.join("=")));
}

function words(text, gap = " ") {
  const plain = [...text.normalize("NFKD").toLowerCase()].map(letter => run.letters[letter] ?? letter).join("");
  return plain.replace(/[\u0300-\u036f'’]/g, "").replace(/[^\p{L}\p{N}\p{M} ]+/gu, gap).split(" ").filter(Boolean);
}
const searchable = new Map();

// As in the app: whole words if any text has them, or else the starts of words, or else any part.
function matchingTexts(texts, query) {
  for (const text of texts) {
    if (!searchable.has(text)) searchable.set(text, ` ${[...words(text), ...words(text, "")].join(" ")} `);
  }
  for (const parts of [word => ` ${word} `, word => ` ${word}`, word => word].map(part => words(query).map(part))) {
    const found = texts.filter(text => parts.length && parts.every(part => searchable.get(text).includes(part)));
    if (found.length) return new Set(found);
  }
  return new Set();
}

function search(query) {
  const items = Object.values(run.items);
  const texts = run.clusters.flatMap(cluster => [cluster.name, ...cluster.tags]);
  const found = matchingTexts([...new Set([...texts, ...items.map(([title]) => title)])], query);
  const named = items.filter(([title]) => found.has(title)).sort((a, b) => b[2] - a[2]);
  const matches = run.clusters.map(cluster => {
    const inTitles = cluster.heaviest.reduce((sum, [item, share]) => sum + share * found.has(titleOf(item)), 0);
    const first = named.length <= FEW_TITLES ? named.findIndex(item => item[1] === cluster.cluster) : -1;
    const reasons = [
      ...cluster.tags.map((tag, place) => found.has(tag) && [cluster.shares[place], `${percent(cluster.shares[place])} of it is tagged ${tag}`]),
      inTitles > 0 && [inTitles, `${percent(Math.min(inTitles, 1))} of it has “${query}” in its titles`],
      first >= 0 && !cluster.tags.includes(query) && [2 - first / 10, `The main cluster of “${named[first][0]}”`],
      found.has(cluster.name) && [0, "Its name matches"],
    ].filter(Boolean).sort((a, b) => b[0] - a[0]);
    const lone = cluster.heaviest[0][1] > ONE_ITEM && reasons[0]?.[0] < 1.5;
    return reasons.length && {...cluster, rank: Math.round(100 * reasons[0][0]) / (1 + lone), why: reasons[0][1]};
  }).filter(Boolean).sort((a, b) => b.rank - a.rank);
  return oneOfEachGroup(matches);
}

const views = {
  home: () => [
    heading("Taste clusters"),
    faint(`Sets of items that the same people like, found on ${run.trained} in ${run.about}. Click a taste to open it.`),
    chart(run.map),
    block("cards", run.tastes.map(taste => card(taste, `broad=${taste.broad_taste}`, taste.best_known, tasteFacts(taste)))),
  ],
  broad(number) {
    const taste = tastes.get(+number);
    return taste && [trail(), heading(taste.name), chips(taste), faint(tasteFacts(taste)), chart(taste.map),
      clusterCards(run.clusters.filter(cluster => cluster.broad_taste === taste.broad_taste))];
  },
  cluster(number) {
    const cluster = clusters.get(+number), taste = tastes.get(cluster?.broad_taste);
    return cluster && [trail(link(`› ${taste.name}`, `broad=${taste.broad_taste}`)), heading(cluster.name), chips(cluster),
      faint(`Cluster ${cluster.cluster} · ${clusterFacts(cluster)}`),
      table(["Heaviest members", "Share"], cluster.heaviest.map(([item, share]) => [titleOf(item), percent(share, 1)]))];
  },
  search(query) {
    const found = search(query);
    const best = found.length > MOST_FOUND ? ` These are the best ${MOST_FOUND}.` : "";
    return [trail(), heading("Search"), faint(`${counted(found.length, "cluster")} found.${best}`), clusterCards(found.slice(0, MOST_FOUND))];
  },
  trends: () => [
    heading("Trends"),
    run.changes && block("", `The last update: ${run.changes}`),
    faint(run.trends ? `Shares of likes: ${run.trends.description}.` : "Trends need a date on each interaction, and this data has none."),
    run.trends?.levels.length === 0 && block("", "No taste has surely risen or fallen."),
    ...(run.trends?.levels ?? []).flatMap(level => [
      heading(level.title, "h2"),
      chart(level.figure),
      table(["Name", "Share of likes", "Items behind it"], level.rows.map(row => [
        link(row.name, "cluster" in row ? `cluster=${row.cluster}` : `broad=${row.broad_taste}`),
        `${row.earlier} → ${row.recent}`, row.behind.join("; ")])),
    ]),
  ],
  accuracy() {
    const {test, warning, rows} = run.accuracy;
    const cells = row => Object.values(row).map(value => typeof value === "number" ? value.toFixed(3) : value);
    return rows.length
      ? [heading("Accuracy"), faint(`${test} Higher is better, and 1 is perfect.`), warning && block("ecf-why", warning),
         table(Object.keys(rows[0]), rows.map(cells))]
      : [heading("Accuracy"), faint("No likes were held out, so this run's accuracy was not measured.")];
  },
};

function show() {
  const [[view, value] = []] = new URLSearchParams(location.hash.slice(1));
  main.querySelectorAll(".ecf-map").forEach(Plotly.purge);
  main.replaceChildren(...((Object.hasOwn(views, view) && views[view](value)) || views.home()).filter(Boolean));
  main.querySelectorAll(".ecf-map").forEach(draw);
  if (view !== "search" || value !== searchBox.value.trim()) searchBox.value = view === "search" ? value : "";
  scrollTo(0, 0);
}

searchBox.addEventListener("input", () => {
  const query = searchBox.value.trim(), address = `#${query && new URLSearchParams({search: query})}`;
  // One step in the browser's history for a search, not one for each letter.
  if (location.hash.startsWith("#search=")) location.replace(address);
  else location.assign(address);
});
addEventListener("hashchange", show);
show();
