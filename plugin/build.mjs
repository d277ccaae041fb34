// Builds into the Python package, so that users need no Node.js. An argument names another folder.
import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { buildSync } from "esbuild";

const folder = process.argv[2] ?? "../daemon/amem/web/obsidian_plugin";

buildSync({
  entryPoints: ["src/main.ts"],
  outfile: join(folder, "main.js"),
  banner: { js: "// Built from plugin/src by `npm run build`. Do not edit." },
  bundle: true,
  external: ["obsidian"],
  format: "cjs",
  platform: "node",
  target: "es2022",
});
for (const name of ["manifest.json", "styles.css"]) copyFileSync(name, join(folder, name));
