// A click on a heading sorts by that column, and a second click reverses it. Cells with no value go last.
function sortKey(cell) {
  if (cell.classList.contains("l")) return cell.textContent || null;
  const text = cell.firstChild?.textContent ?? "";
  if (text === "<.001" || text === "base" || text === "yes") return 0;
  const number = parseFloat(text);
  return Number.isNaN(number) ? null : number;
}
const collator = new Intl.Collator("en", { numeric: true });
for (const heading of document.querySelectorAll("th")) {
  heading.addEventListener("click", () => {
    const sign = heading.ariaSort === "ascending" ? -1 : 1;
    for (const other of heading.parentNode.cells) other.ariaSort = null;
    heading.ariaSort = sign > 0 ? "ascending" : "descending";
    // Bounds have a body of their own, so they stay below the settings.
    for (const body of heading.closest("table").tBodies) {
      const rows = [...body.rows].map((row) => [sortKey(row.cells[heading.cellIndex]), row]);
      rows.sort(([a], [b]) => {
        if (a === null || b === null) return (a === null) - (b === null);
        return sign * (typeof a === "string" ? collator.compare(a, b) : a - b);
      });
      body.append(...rows.map(([, row]) => row));
    }
  });
}

// A row stays if its labels hold every word of the filter.
for (const filter of document.querySelectorAll(".tools input")) {
  filter.addEventListener("input", () => {
    const words = filter.value.toLowerCase().split(/\s+/).filter((word) => word !== "+");
    const table = filter.closest(".table");
    for (const row of table.querySelectorAll("tbody tr")) {
      const labels = [...row.querySelectorAll(".l")].map((cell) => cell.textContent.toLowerCase()).join(" ");
      row.hidden = !words.every((word) => labels.includes(word));
    }
    const rows = [...table.querySelectorAll(".scroll tbody tr")];
    const shown = rows.filter((row) => !row.hidden).length;
    filter.nextElementSibling.value = filter.value ? `${shown} of ${rows.length}` : "";
  });
}

for (const button of document.querySelectorAll(".copy")) {
  const label = button.textContent;
  button.addEventListener("click", async () => {
    const source = button.parentNode.nextElementSibling;
    try {
      await navigator.clipboard.writeText(source.textContent);
      button.textContent = "Copied";
    } catch {
      // A page served without HTTPS may not touch the clipboard.
      source.hidden = false;
      getSelection().selectAllChildren(source);
      button.textContent = "Selected: copy it with the keyboard";
    }
    setTimeout(() => (button.textContent = label), 2500);
  });
}

// On a wide screen the contents never leave it, so the link leads back to the top.
for (const link of document.querySelectorAll('a[href="#contents"]')) {
  link.addEventListener("click", () => setTimeout(() => scrollTo(0, 0)));
}

addEventListener("beforeprint", () => {
  for (const details of document.querySelectorAll("details")) details.open = true;
});
