/** What a page shows, as plain data. */

/**
 * @typedef {object} Cell A table's cell, a paragraph, a title, or a point of a chart.
 * @property {string} text
 * @property {string[]} labels what could name its record: its texts, and the values in its links
 * @property {string} heading that of its column
 * @property {number} [point] the value that a chart draws
 */

/**
 * @typedef {object} Row Cells that tell of one thing. A cell of running text is a row by itself.
 * @property {string} place
 * @property {"table" | "item" | "text"} kind
 * @property {string} section the text of the card that it is in
 * @property {Cell[]} cells
 */

/** @typedef {{ address: string, isTab: boolean, isCurrent: boolean }} Link */

/** It runs in the browser, so it can use nothing else of this module. */
export async function scrape() {
  // Code, logs and their diffs are quoted, a field holds a choice, and an axis is a scale. Charts are read further down.
  const NO_FIGURES = "pre, code, .diff, ins, del, kbd, textarea, select, .axis, svg";
  const TALLY = ".player .choice";
  const TABLE_ROW = "tbody > tr, tfoot > tr, [role=row]";
  const ITEM = "li, [role=option], .tile, .tip";
  const CELL = "td, th, [role=cell], [role=gridcell]";
  const BLOCK = "p, div, li, dt, dd, h1, h2, h3, summary, button, section, nav";
  const main = /** @type {Element} */ (document.querySelector("main"));
  const here = new URLSearchParams(location.search);

  /** Texts that touch in one element are one text. @param {Element} element */
  const ownTexts = (element) =>
    [...element.childNodes]
      .map((node) => (node instanceof Text ? node.data : "\0"))
      .join("")
      .split("\0")
      .filter((text) => text.trim());

  /** A link repeats the page's own options, which name nothing in particular. @param {Element | null} link */
  const linked = (link) =>
    [...new URLSearchParams(link instanceof HTMLAnchorElement ? link.search : "")]
      .filter(([key, value]) => key !== "page" && !here.getAll(key).includes(value))
      .map(([key, value]) => (key === "where" ? value.slice(value.indexOf("=") + 1) : value));

  /** @param {Element} cell */
  function headingOf(cell) {
    const heading = cell instanceof HTMLTableCellElement && cell.closest("table")?.tHead?.rows[0]?.cells[cell.cellIndex];
    return heading ? ([heading, ...heading.querySelectorAll("*")].flatMap(ownTexts)[0]?.trim() ?? "") : "";
  }

  /** @param {Element} element */
  function whereIs(element) {
    const card = element.closest("section, .card");
    const name = card?.getAttribute("aria-label") ?? card?.querySelector("h2, a, span")?.textContent;
    return { place: name?.trim() ?? "the page", section: card?.textContent ?? "" };
  }

  /** @param {Element} root @param {Element} [owner] the chart whose tooltip this is @returns {Row[]} */
  function rowsIn(root, owner) {
    /** @type {Map<Element, Map<Element, Cell>>} */
    const rows = new Map();
    for (const element of [root, ...root.querySelectorAll("*")].filter((one) => !one.closest(`${NO_FIGURES}, ${TALLY}`))) {
      const hints = ["title", "aria-label"].flatMap((name) => element.getAttribute(name) || []);
      const texts = [...ownTexts(element), ...hints];
      if (texts.length === 0) continue;
      const block = element.closest(CELL) ?? element.closest(BLOCK) ?? element;
      const row = element.closest(TABLE_ROW) ?? element.closest(ITEM) ?? block;
      const cells = rows.get(row) ?? new Map();
      /** @type {Cell} */
      const cell = cells.get(block) ?? { text: "", labels: [], heading: headingOf(block) };
      cell.text += `${texts.join("\n")}\n`;
      cell.labels.push(...texts.flatMap((text) => text.split(" · ")), ...linked(element.closest("a")));
      rows.set(row, cells.set(block, cell));
    }
    return [...rows].map(([row, cells]) => ({
      ...whereIs(owner ?? row),
      kind: row.matches(TABLE_ROW) ? "table" : row.matches(ITEM) ? "item" : "text",
      cells: [...cells.values()],
    }));
  }

  /** Lines and bars draw figures. Other series draw positions, and their tooltips have the figures. @param {Element} box */
  async function chartRows(box) {
    const { getInstanceByDom } = await import("/vendor/echarts/echarts.js");
    /** @type {any} */
    const option = getInstanceByDom(/** @type {HTMLElement} */ (box))?.getOption();
    const categories = [...(option.xAxis ?? []), ...(option.yAxis ?? [])].find((axis) => axis.type === "category")?.data;
    const { formatter, trigger } = option.tooltip?.[0] ?? {};
    /** @type {Row[]} */
    const rows = [];
    /** @type {Map<string, object[]>} */
    const hovers = new Map();
    for (const [seriesIndex, series] of option.series.entries()) {
      for (const [dataIndex, data] of (series.data ?? []).entries()) {
        const [value, name] = [data?.value ?? data, categories?.[dataIndex] ?? data?.name];
        const key = trigger === "axis" ? `${dataIndex}` : `${seriesIndex} ${dataIndex}`;
        hovers.set(key, [...(hovers.get(key) ?? []), { seriesIndex, seriesName: series.name, dataIndex, data, value, name }]);
        const point = [value].flat().at(-1);
        if (!["line", "bar"].includes(series.type) || typeof point !== "number") continue;
        const labels = [name, series.name].filter((label) => typeof label === "string");
        rows.push({ ...whereIs(box), kind: "item", cells: [{ text: "", labels, heading: "", point }] });
      }
    }
    const tips = [...hovers.values()].flatMap((hovered) => formatter?.(trigger === "axis" ? hovered : hovered[0]) || []);
    return [...rows, ...tips.flatMap((tip) => rowsIn(tip, box))];
  }

  const charts = await Promise.all([...main.querySelectorAll("[_echarts_instance_]")].map(chartRows));
  const links = [...document.querySelectorAll("a[href^='?']")];
  const fields = /** @type {HTMLInputElement[]} */ ([...main.querySelectorAll("input, select")]);
  return {
    rows: [...rowsIn(main), ...charts.flat()],
    tallies: [...main.querySelectorAll(TALLY)].map((one) => ({ name: ownTexts(one).join(), total: one.lastChild?.textContent })),
    /** @type {Link[]} */
    links: links.map((link) => ({
      address: link.getAttribute("href") ?? "",
      isTab: link.matches("[aria-current], nav:not(.paging) a") && !link.closest(`${TABLE_ROW}, ${ITEM}`),
      isCurrent: link.matches("[aria-current]:not([aria-current=false])"),
    })),
    /** The values of the page's fields, which tell what filters it claims. */
    chosen: fields.map((field) => field.value),
  };
}
