// The lab log's charts, in the page's own colours.
(() => {
  const series = JSON.parse(document.getElementById("series")?.textContent ?? "{}");
  const number = (value) => value.toLocaleString("en", { maximumSignificantDigits: 3 });
  const measures = {
    cost: { colour: "--accent", spell: (value) => `$${number(value)}` },
    seconds: { colour: "--warn", spell: (value) => `${number(value)} s` },
    passed: { colour: "--good", spell: (value) => `${number(value)}%`, max: 100 },
  };
  const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(name);

  function draw(canvas) {
    const name = canvas.closest("[data-series]").dataset.series;
    const [points, byStep, measure] = [series[name], name === "steps", measures[canvas.dataset.measure]];
    const ticks = { color: colour("--muted"), font: { family: "Inter", size: 11 }, maxRotation: 0 };
    const border = { display: false };
    const values = { beginAtZero: true, max: measure.max, border, grid: { color: colour("--line") },
      ticks: { ...ticks, maxTicksLimit: 5, callback: measure.spell } };
    const labels = { border, grid: { display: false }, ticks: { ...ticks, autoSkip: !byStep, autoSkipPadding: 16 } };
    canvas.parentElement.style.height = `${byStep ? 40 + 26 * points.length : 200}px`;
    Chart.getChart(canvas)?.destroy();
    new Chart(canvas, {
      type: byStep || canvas.dataset.measure === "cost" ? "bar" : "line",
      data: {
        labels: points.map((point) => point.label),
        datasets: [{
          data: points.map((point) => point[canvas.dataset.measure]),
          backgroundColor: colour(measure.colour), borderColor: colour(measure.colour),
          borderRadius: 3, maxBarThickness: 16, pointRadius: 2.5, clip: false,
        }],
      },
      options: {
        animation: false, maintainAspectRatio: false, indexAxis: byStep ? "y" : "x",
        scales: byStep ? { x: values, y: labels } : { x: labels, y: values },
        plugins: { legend: { display: false }, tooltip: { callbacks: { label: (item) => measure.spell(item.raw) } } },
      },
    });
  }

  const drawAll = () => document.querySelectorAll("canvas[data-measure]").forEach(draw);
  document.fonts.load("11px Inter").then(drawAll);
  new MutationObserver(drawAll).observe(document.documentElement, { attributeFilter: ["class"] });
})();
