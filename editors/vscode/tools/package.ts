// Builds the extension's package. With --target and --binary, the package is for one platform and holds the program.

import fs from "node:fs";
import path from "node:path";
import { parseArgs } from "node:util";
import { createVSIX } from "@vscode/vsce";
import { build } from "esbuild";
import { parse } from "smol-toml";

import manifest from "../package.json";

const EXTENSION = path.join(__dirname, "..");
const REPOSITORY = path.join(EXTENSION, "../..");
const STAGE = path.join(EXTENSION, "build/stage");

interface Crate {
  version: string;
  repository?: string;
}

async function main(): Promise<void> {
  const { values } = parseArgs({
    options: { target: { type: "string" }, binary: { type: "string" }, out: { type: "string" } },
  });
  const { target, binary, out = path.join(EXTENSION, "build") } = values;
  if ((target === undefined) !== (binary === undefined)) {
    throw new Error("--target and --binary go together, as in --target linux-x64 --binary path/to/tfpayload");
  }
  const crate = parse(fs.readFileSync(path.join(REPOSITORY, "Cargo.toml"), "utf8")).package as unknown as Crate;

  fs.rmSync(STAGE, { recursive: true, force: true });
  const sources = await bundle();
  for (const name of ["README.md", "language-configuration.json", "syntaxes"]) {
    fs.cpSync(path.join(EXTENSION, name), path.join(STAGE, name), { recursive: true });
  }
  fs.writeFileSync(path.join(STAGE, "LICENSE.txt"), licenses(sources));
  if (target !== undefined && binary !== undefined) {
    const bundled = path.join(STAGE, "bin", target.startsWith("win32") ? "tfpayload.exe" : "tfpayload");
    fs.cpSync(binary, bundled, { dereference: true });
    fs.chmodSync(bundled, 0o755);
  }
  // The version and the repository's address are written once, in Cargo.toml.
  const staged = { ...manifest, version: crate.version, repository: crate.repository, files: fs.readdirSync(STAGE) };
  fs.writeFileSync(path.join(STAGE, "package.json"), JSON.stringify(staged, null, 2));

  fs.mkdirSync(out, { recursive: true });
  await createVSIX({
    cwd: STAGE,
    packagePath: path.resolve(out, `tfpayload-${crate.version}-${target ?? "universal"}.vsix`),
    target,
    dependencies: false,
    allowMissingRepository: true,
  });
}

/** Gives the files that went into the bundle. */
async function bundle(): Promise<string[]> {
  const { metafile } = await build({
    absWorkingDir: EXTENSION,
    entryPoints: ["src/extension.ts"],
    outfile: path.join(STAGE, manifest.main),
    bundle: true,
    external: ["vscode"],
    platform: "node",
    target: "node20",
    minify: true,
    metafile: true,
  });
  return Object.keys(metafile.inputs);
}

/** Our own licences, and that of each library in the bundle. */
function licenses(sources: string[]): string {
  const texts = ["LICENSE-MIT", "LICENSE-APACHE"].map((name) => fs.readFileSync(path.join(REPOSITORY, name), "utf8"));
  const libraries = new Set(sources.flatMap((source) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(source) ?? []));
  for (const library of libraries) {
    const folder = path.join(EXTENSION, library);
    const file = fs.readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
    if (file === undefined) {
      throw new Error(`${library} has no licence file`);
    }
    texts.push(`The bundled library ${path.basename(library)}:\n\n${fs.readFileSync(path.join(folder, file), "utf8")}`);
  }
  return texts.join("\n\n----------\n\n");
}

main().catch((error: unknown) => {
  console.error(String(error));
  process.exitCode = 1;
});
