// Swagger UI's dark colours hang on a class.
(() => {
  const dark = matchMedia("(prefers-color-scheme: dark)");
  dark.onchange = () => document.documentElement.classList.toggle("dark-mode", dark.matches);
  dark.onchange();
})();
