function identity() {
  const advice = audio
    ? ["This is a copy of the report of bundle ", el("code", { id: "bundle-id" }, audio.bundle_id), ". No checksum covers it."]
    : ["Run ", el("code", {}, "speech-harness verify"), " on the bundle before you rely on this page."];
  return [faint("Fingerprint: ", el("code", { id: "fingerprint" }, results.fingerprint)), faint(advice)];
}

const sections = [plotsSection(), exclusionsSection(), rowsSection(), recordsSection(), statedSection(), limitsSection()];
const links = sections.map((each) => el("a", { href: `#${each.id}` }, each.firstChild.textContent));
document.title = `${visible(manifest.name)}: speech-harness report`;
filled(document.querySelector("main"), {}, [
  el("h1", {}, manifest.name),
  standing(),
  el("section", { id: "results" }, paperTable()),
  identity(),
  el("nav", {}, links),
  sections,
]);
