function recordsSection() {
  const chosenBy = (name) => (provenance.our_choices.includes(name) ? "this tool" : "the protocol's authors");
  const models = Object.entries(provenance.models).map(([role, model]) => [
    role,
    model.revision ? `${model.name}, revision ${model.revision}` : `the author's own weights for ${model.name}`,
  ]);
  const plugins = Object.entries(provenance.plugins ?? {}).map(([metric, plugin]) => [
    metric,
    plugin.name,
    plugin.version ?? "not stated",
    el("code", {}, plugin.sha256),
  ]);
  const settings = Object.entries(provenance.settings).map(([name, value]) => [name, value, chosenBy(name)]);
  const sets = results.sets.filter((set) => set.set).map((set) => [set.set, el("code", {}, set.fingerprint)]);
  return section(
    "provenance",
    "Models and settings",
    el("p", {}, `Protocol ${provenance.protocol}, scoring revision ${provenance.scoring_revision}.`),
    table("Models", ["Role", "Model"], models),
    table("The author's plug-ins", ["Metric", "Plug-in", "Version", "SHA-256"], plugins),
    table("Settings", ["Setting", "Value", "Default set by"], settings),
    table("Each set's fingerprint", ["Set", "Fingerprint"], sets),
  );
}

function runLine(run) {
  const part = run.shard ? `shard ${run.shard.join("/")}` : "whole";
  const facts = [
    `finished ${run.finished}`,
    `speech-harness ${run.harness.version}, code ${run.harness.code_sha256.slice(0, 12)}`,
    `${run.devices.join(", ") || "no device"}, ${run.precision}`,
    run.container ? `in the image ${run.container.image_id.slice(0, 19)}` : "no container",
    `${count(run.rows_from_cache)} of ${count(run.rows)} rows from the cache`,
  ];
  return [part, facts.join("; ")];
}

function speedLines() {
  return results.sets.flatMap(({ set, audio: origins }) =>
    (origins ?? []).filter((origin) => origin.generated?.speed).map(({ system, generated: { speed } }) => {
      const spread = ({ median, p95 }) => joined([`median ${fixed(median, 3)}`, p95 !== null && `95th percentile ${fixed(p95, 3)}`], ", ");
      const method = `${count(speed.rows)} rows, concurrency ${speed.concurrency.join(" and ")}, ${speed.warm_up} warm-up request(s)`;
      const firstAudio = speed.first_audio_seconds ? spread(speed.first_audio_seconds) : "not streamed";
      return [namedPath([system, set]), spread(speed.real_time_factor), firstAudio, joined([method, speed.includes_loading && "loading included"], ", ")];
    }),
  );
}

function statedSection() {
  const generation = Object.entries(manifest.generation ?? {}).map(([system, how]) => [
    system,
    Object.entries(how).map(([name, value]) => `${name}: ${value}`).join("; "),
  ]);
  const claims = (manifest.claims ?? []).map((claim) => [
    joined([claim.system, claim.against && `against ${claim.against}`, claim.set, claim.language, claim.metric], ", "),
    el("span", { class: "score" }, claim.value),
    claim.source,
  ]);
  const quoted = claims.length > 0 && [
    el("summary", {}, `${claims.length} number(s) that the manifest quotes`),
    table("For a verdict on each, run speech-harness claims on the bundle", ["Of", "Printed", "Source"], claims),
  ];
  return section(
    "stated",
    "The author's word",
    faint("Nothing checks what stands in this section."),
    table("How the audio was made", ["System", "Stated"], generation),
    table("Speed of generation", ["System", "Real-time factor", "Seconds to first audio", "Method"], speedLines()),
    table("Runs, as the author's machine reported them", ["Part", "Run"], provenance.runs.map(runLine)),
    table("Licence notes", ["Covers", "Licence", "Note"], provenance.licences.map((note) => [note.covers, note.licence, note.note])),
    quoted && el("details", {}, quoted),
  );
}

function limitsSection() {
  const lines = new Set(Object.entries(summary.not_measured).map(([metric, text]) => text.replace(summary.titles[metric], labelOf(metric))));
  lines.delete("");
  if (results.sets.some((set) => set.known_list)) {
    lines.add("A list is recognised by its IDs, texts and prompts' names. Whether the prompts are the benchmark's own audio is not checked.");
  }
  lines.add("Only an audit tests whether the transcripts and scores come from the audio, and nothing tests who made the audio.");
  return section("limits", "What these numbers do not say", [...lines].map((line) => el("p", {}, line)));
}
