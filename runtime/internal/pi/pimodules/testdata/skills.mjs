import fs from "node:fs";
import { dirname, join } from "node:path";
import { loadSkills, loadSkillsFromDir } from "@earendil-works/pi-coding-agent";

const skill = (fields) => `---\n${fields}\n---\nBody\n`;
const files = {
  "agent/skills/top.md": skill("name: top\ndescription: At the top"),
  "agent/skills/README.md": "No skill",
  "agent/skills/.gitignore": "drafts/\n",
  "agent/skills/drafts/SKILL.md": skill("description: Ignored"),
  "agent/skills/.hidden/SKILL.md": skill("description: Hidden"),
  "agent/skills/node_modules/a/SKILL.md": skill("description: Installed"),
  "agent/skills/group/.ignore": "old\n",
  "agent/skills/group/old/SKILL.md": skill("description: Ignored too"),
  "agent/skills/group/loose.md": skill("description: Too deep"),
  "agent/skills/group/pdf/SKILL.md": "\ufeff---\r\ndescription: Reads é\r\ndisable-model-invocation: true\r\n---\r\n",
  "agent/skills/group/pdf/inner/SKILL.md": skill("description: Part of pdf"),
  "agent/skills/broken/SKILL.md": skill("a: ["),
  "agent/skills/mute/SKILL.md": skill("name: mute"),
  "agent/skills/odd/SKILL.md": skill("name: -Odd--name\ndescription: Kept"),
  "work/.pi/skills/pdf/SKILL.md": skill("description: Second of its name"),
  "work/extra/one.md": skill("description: Named by its folder"),
  "work/notes.txt": "",
};

export default ({ log, dir }) => {
  for (const [name, text] of Object.entries(files)) {
    fs.mkdirSync(dirname(join(dir, name)), { recursive: true });
    fs.writeFileSync(join(dir, name), text);
  }
  fs.symlinkSync(join(dir, "work/extra"), join(dir, "work/link"));
  fs.symlinkSync(join(dir, "nowhere"), join(dir, "agent/skills/dangling"));
  const show = (label, { skills, diagnostics }) => {
    log(label, skills.length);
    for (const each of skills) log("  skill", each);
    for (const { type, path, collision } of diagnostics) log(`  ${type}`, path, collision);
  };
  const places = { cwd: join(dir, "work"), agentDir: join(dir, "agent") };
  show("folder", loadSkillsFromDir({ dir: join(dir, "agent/skills"), source: "mine" }));
  show("no folder", loadSkillsFromDir({ dir: join(dir, "absent"), source: "user" }));
  show("defaults", loadSkills({ ...places, skillPaths: [], includeDefaults: true }));
  show(
    "paths",
    loadSkills({ ...places, skillPaths: [" extra/one.md", "extra", "link", ".pi/skills", "notes.txt", "absent"] }),
  );
};
