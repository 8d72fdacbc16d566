export const defineTool = <Tool>(tool: Tool): Tool => tool;
