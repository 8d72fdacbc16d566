version: 1
cases:
  - name: echo/one
    rule: The tool answers.
    extension: &echo |
      import { tool } from "./kit.ts";
      export default (pi) => tool(pi, "echo", (_, input) => input);
    steps:
      - {tool: echo, with: {id: 7, tag: a}, keep: {id: details.id, tag: details.tag}}
      - {tool: echo, with: {n: $id, text: is $tag}, result: {content: [], details: {n: 7, text: is a}}}
  - {name: echo/two, rule: It answers again., extension: *echo, steps: [{tool: echo, result: {details: {}, $rest: true}}]}
  - {name: echo/three, rule: And again., extension: *echo, steps: [{tool: echo, result: {details: {}, $rest: true}}]}
  - {name: wrong/answer, rule: This case is wrong., extension: *echo, steps: [{tool: echo, with: {n: null}, result: {content: [], details: {}}}]}
