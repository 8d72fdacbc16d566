const selfNamed =
  "bash c cmake cpp css dart dockerfile fish go graphql hcl html java json less lua makefile markdown perl php r sass scala scss " +
  "sql swift toml vim xml yaml";

const otherEndings: Record<string, string> = {
  bash: "sh zsh",
  c: "h",
  clojure: "clj",
  cpp: "cc cxx hpp",
  csharp: "cs",
  elixir: "ex exs",
  erlang: "erl",
  haskell: "hs",
  hcl: "tf",
  html: "htm",
  javascript: "js jsx mjs cjs",
  kotlin: "kt",
  markdown: "md",
  ocaml: "ml",
  powershell: "ps1",
  protobuf: "proto",
  python: "py",
  ruby: "rb",
  rust: "rs",
  typescript: "ts tsx",
  yaml: "yml",
};

export function getLanguageFromPath(path: string): string | undefined {
  const ending = path.slice(path.lastIndexOf(".") + 1).toLowerCase();
  const lists = (names: string) => names.split(" ").includes(ending);
  return lists(selfNamed) ? ending : Object.keys(otherEndings).find((language) => lists(otherEndings[language]));
}
