import { gather } from "native:pi-exports";

export default gather(require, {
  "../agent/basics.ts": `CONFIG_DIR_NAME CURRENT_SESSION_VERSION SHELL_COMMAND_ENV_VAR VERSION VIRTUAL_MODEL_STATE_ENTRY
    createEventBus createSyntheticSourceInfo defineTool getAgentDir isBashToolResult isEditToolResult isFindToolResult
    isGrepToolResult isLsToolResult isPowerShellToolResult isReadToolResult isToolCallEventType isWriteToolResult`,
  "../agent/text.ts": `DEFAULT_MAX_BYTES DEFAULT_MAX_LINES formatReadLineRange formatSize generateDiffString generateUnifiedPatch
    parseFrontmatter parseSkillBlock stripFrontmatter truncateHead truncateLine truncateTail`,
  "../agent/languages.ts": "getLanguageFromPath",
  "../agent/messages.ts": `DEFAULT_COMPACTION_SETTINGS calculateContextTokens convertToLlm estimateTokens serializeConversation
    shouldCompact`,
  "../agent/entries.ts": `buildContextEntries buildSessionContext buildSessionProjection getLastAssistantUsage
    getLatestCompactionEntry parseSessionEntries sessionEntryToContextMessages`,
  "../agent/cuts.ts": "findCutPoint findTurnStartIndex",
  "../agent/display.ts": `getMarkdownTheme getSelectListTheme getSettingsListTheme highlightCode keyHint keyText rawKeyHint
    truncateToVisualLines`,
  "../agent/skills.ts": "loadSkills loadSkillsFromDir",
  "../agent/tools.ts": `createBashTool createBashToolDefinition createCodingTools createEditTool createEditToolDefinition
    createFindTool createFindToolDefinition createGrepTool createGrepToolDefinition createLsTool createLsToolDefinition
    createReadOnlyTools createReadTool createReadToolDefinition createWriteTool createWriteToolDefinition
    detectSupportedImageMimeTypeFromFile withFileMutationQueue`,
  "../agent/shell.ts": "createLocalBashOperations getShellConfig",
});
