// A click on a heading sorts by that column, and a second click reverses it. Cells with no value go last.
function sortKey(cell) {
  if (cell.classList.contains("l")) return cell.textContent || null;
  const text = cell.firstChild?.textContent ?? "";
  if (text === "<.001" || text === "base" || text === "yes") return 0;
  const number = parseFloat(text.replace("(", ""));
  return Number.isNaN(number) ? null : number;
}
const collator = new Intl.Collator("en", { numeric: true });
for (const heading of document.querySelectorAll("th")) {
  heading.addEventListener("click", () => {
    const sign = heading.ariaSort === "ascending" ? -1 : 1;
    for (const other of heading.parentNode.cells) other.ariaSort = null;
    heading.ariaSort = sign > 0 ? "ascending" : "descending";
    const body = heading.closest("table").tBodies[0];
    const rows = [...body.rows].map((row) => [sortKey(row.cells[heading.cellIndex]), row]);
    rows.sort(([a], [b]) => {
      if (a === null || b === null) return (a === null) - (b === null);
      return sign * (typeof a === "string" ? collator.compare(a, b) : a - b);
    });
    body.append(...rows.map(([, row]) => row));
  });
}
addEventListener("beforeprint", () => {
  for (const details of document.querySelectorAll("details")) details.open = true;
});
