import fs from "node:fs";
import fsp from "node:fs/promises";
import { dirname } from "node:path";

export default async ({ log, attempt, dir }) => {
  process.chdir(dir);
  for (const name of [
    "a.ts",
    "b.js",
    ".hidden.ts",
    "src/c.ts",
    "src/deep/d.ts",
    "src/deep/e.md",
    ".git/f.ts",
    "node_modules/g/h.ts",
    "x [1]/i.ts",
  ]) {
    fs.mkdirSync(dirname(`t/${name}`), { recursive: true });
    fs.writeFileSync(`t/${name}`, name);
  }
  fs.symlinkSync("a.ts", "t/link");

  const patterns = [
    "*",
    "*.ts",
    "**/*.ts",
    "**",
    "src/**",
    "*/",
    "**/",
    ".*",
    "*.{ts,js}",
    "{src,.git}/*.ts",
    "[ab].?s",
    "!(a).ts",
    "+(a|b).*",
  ];
  for (const pattern of [
    ...patterns,
    "./src/*",
    "src/deep/../*.ts",
    "a.ts",
    "none",
    "",
    "*/*/*",
    "**/deep/*",
    ["*.js", "b.*"],
    `${dir}/t/s*/*.ts`,
  ]) {
    log(`glob ${pattern}`, fs.globSync(pattern, { cwd: "t" }).sort());
  }
  log("exclude patterns", fs.globSync("**/*.ts", { cwd: "t", exclude: ["node_modules/**", "**/d.ts"] }).sort());
  log("exclude function", fs.globSync("t/**/*.ts", { exclude: (path) => path.includes("node_modules") }).sort());
  log(
    "entries",
    fs
      .globSync("src/*", { cwd: `${dir}/t`, withFileTypes: true })
      .map((e) => `${e.parentPath} ${e.name} ${e.isFile()}`)
      .sort(),
  );
  const found = [];
  for await (const path of fsp.glob("t/src/**/*.ts")) found.push(path);
  log("later", found.sort(), await new Promise((resolve) => fs.glob("t/*.js", (...results) => resolve(results))));
  await attempt("pattern", () => fs.globSync(5));

  const tree = (root) => fs.readdirSync(root, { recursive: true }).sort();
  fs.utimesSync("t/a.ts", 100, 200);
  fs.chmodSync("t/b.js", 0o751);
  await fsp.cp("t", "new/copy", {
    recursive: true,
    preserveTimestamps: true,
    filter: async (from) => !from.includes("node_modules"),
  });
  log(
    "cp",
    tree("new/copy"),
    fs.readlinkSync("new/copy/link"),
    fs.statSync("new/copy/a.ts").mtimeMs,
    fs.statSync("new/copy/b.js").mode.toString(8),
  );
  await fsp.cp("t", "verbatim", { recursive: true, verbatimSymlinks: true });
  await fsp.cp("t/link", "followed", { dereference: true });
  log("links", fs.readlinkSync("verbatim/link"), fs.lstatSync("followed").isFile());
  fs.cpSync("t/b.js", "followed", { force: false });
  log("kept", fs.readFileSync("followed", "utf8"));
  fs.cpSync("t/src", "verbatim", { recursive: true });
  fs.cpSync("t/b.js", "followed");
  log(
    "merged",
    fs.existsSync("verbatim/deep/d.ts"),
    fs.existsSync("verbatim/b.js"),
    fs.readFileSync("followed", "utf8"),
  );
  fs.symlinkSync("t", "alias");
  await attempt("exists", () => fsp.cp("t/a.ts", "followed", { force: false, errorOnExist: true }));
  await attempt("not recursive", () => fsp.cp("t", "other"));
  await attempt("onto itself", () => fsp.cp("t/a.ts", "alias/a.ts"));
  await attempt("into itself", () => fsp.cp("t", "t/src/inside", { recursive: true }));
  await attempt("into itself by a link", () => fsp.cp("t", "alias/src/inside", { recursive: true }));
  await attempt("directory over file", () => fsp.cp("t", "followed", { recursive: true }));
  await attempt("file over directory", () => fsp.cp("followed", "t"));
  await attempt("missing", () => fsp.cp("no", "other"));
};
