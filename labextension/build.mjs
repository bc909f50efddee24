// Builds the two faces of one UI (the widgets' module and the JupyterLab extension), and what
// reports carry with them.
import { execFileSync } from "node:child_process";
import { copyFileSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const shared = { bundle: true, format: "esm", target: "es2022", logLevel: "warning" };

const { metafile } = await build({
  ...shared,
  metafile: true,
  entryPoints: { widget: "src/widget.tsx", style: "style/index.css" },
  outdir: "../jupyter_automation/widgets/static",
  minify: true,
});
await build({
  ...shared,
  entryPoints: ["src/lab/index.ts"],
  outfile: "lib/index.js",
  external: ["@jupyterlab/*", "@lumino/*"],
});
execFileSync(
  process.execPath,
  [
    "node_modules/@jupyter/builder/lib/build-labextension.js",
    "--core-package-file",
    `${process.cwd()}/node_modules/@jupyterlab/core-meta/core.package.json`,
    process.cwd(),
  ],
  { stdio: "inherit" },
);

const reports = "../jupyter_automation/reports/static";
const forReports = await build({
  ...shared,
  format: "iife",
  metafile: true,
  entryPoints: ["src/report/charts.ts", "src/report/mermaid.ts", "src/report/vega.ts"].concat(
    ["page", "mail", "math"].map((name) => `style/report/${name}.css`),
  ),
  entryNames: "[name]",
  loader: { ".woff2": "dataurl" },
  outdir: reports,
  minify: true,
});
const plotly = "node_modules/plotly.js-dist-min/plotly.min.js";
copyFileSync(plotly, `${reports}/plotly.js`);

// The libraries inside the bundles ask that their licences travel with them.
function notices(inputs) {
  const folders = inputs.flatMap((path) => /^node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []);
  const texts = [...new Set(folders)].sort().map((folder) => {
    const licence = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
    const text = licence
      ? readFileSync(`${folder}/${licence}`)
      : JSON.parse(readFileSync(`${folder}/package.json`)).license;
    return `${folder.replace("node_modules/", "")}\n\n${text}`;
  });
  return texts.join("\n\n");
}
for (const folder of ["widgets/static", "labextension/static"]) {
  writeFileSync(
    `../jupyter_automation/${folder}/LICENSES.txt`,
    notices(Object.keys(metafile.inputs)),
  );
}
writeFileSync(
  `${reports}/LICENSES.txt`,
  notices([plotly, ...Object.keys(forReports.metafile.inputs)]),
);
