function identity() {
  const advice = audio
    ? ["This is a copy of the report of bundle ", el("code", { id: "bundle-id" }, audio.bundle_id), ". No checksum covers it."]
    : ["Run ", el("code", {}, "speech-harness verify"), " on the bundle before you rely on this page."];
  return [faint("Fingerprint: ", el("code", { id: "fingerprint" }, results.fingerprint)), faint(advice)];
}

// It leaves the address alone, since that holds the search.
function linkTo(target) {
  const link = el("a", { href: `#${target.id}` }, target.firstChild.textContent);
  link.addEventListener("click", (event) => {
    event.preventDefault();
    goTo(target);
  });
  return link;
}

function openEverythingForPrinting() {
  const closed = [...document.querySelectorAll("details:not([open])")];
  for (const details of closed) details.open = true;
  addEventListener("afterprint", () => closed.forEach((details) => (details.open = false)), { once: true });
}

const sections = [plotsSection(), exclusionsSection(), rowsSection(), recordsSection(), statedSection(), limitsSection()];
document.title = `${visible(manifest.name)}: speech-harness report`;
filled(document.querySelector("main"), {}, [
  el("h1", {}, manifest.name),
  standing(),
  el("section", { id: "results" }, totals()),
  identity(),
  el("nav", {}, sections.map(linkTo)),
  sections,
]);
addEventListener("beforeprint", openEverythingForPrinting);
goToRowsIfAddressed();
