# What extensions import from pi's own packages. Whatever else the pinned release exports is inert.
version: 1
modules:
  "@earendil-works/pi-coding-agent":
    doc: Guards, constants, helpers for text, messages, skills and session entries, and the factories of the built-in tools.
    aliases: ["@mariozechner/pi-coding-agent"]
    exports: [
      CONFIG_DIR_NAME, CURRENT_SESSION_VERSION, DEFAULT_COMPACTION_SETTINGS, DEFAULT_MAX_BYTES, DEFAULT_MAX_LINES,
      SHELL_COMMAND_ENV_VAR, VERSION, VIRTUAL_MODEL_STATE_ENTRY, buildContextEntries, buildSessionContext, buildSessionProjection,
      calculateContextTokens, convertToLlm, createBashTool, createBashToolDefinition, createCodingTools, createEditTool,
      createEditToolDefinition, createEventBus, createFindTool, createFindToolDefinition, createGrepTool,
      createGrepToolDefinition, createLocalBashOperations, createLsTool, createLsToolDefinition, createReadOnlyTools,
      createReadTool, createReadToolDefinition, createSyntheticSourceInfo, createWriteTool, createWriteToolDefinition, defineTool,
      detectSupportedImageMimeTypeFromFile, estimateTokens, findCutPoint, findTurnStartIndex, formatReadLineRange, formatSize,
      generateDiffString, generateUnifiedPatch, getAgentDir, getLanguageFromPath, getLastAssistantUsage, getLatestCompactionEntry,
      getMarkdownTheme, getSelectListTheme, getSettingsListTheme, getShellConfig, highlightCode, isBashToolResult,
      isEditToolResult, isFindToolResult, isGrepToolResult, isLsToolResult, isPowerShellToolResult, isReadToolResult,
      isToolCallEventType, isWriteToolResult, keyHint, keyText, loadSkills, loadSkillsFromDir, parseFrontmatter,
      parseSessionEntries, parseSkillBlock, rawKeyHint, serializeConversation, sessionEntryToContextMessages, shouldCompact,
      stripFrontmatter, truncateHead, truncateLine, truncateTail, truncateToVisualLines, withFileMutationQueue,
    ]
    gaps: >-
      The tools have no renderers, and word their descriptions and errors in their own way. The grep tool takes Go's regular
      expressions, always searches this machine, and like find reads only .gitignore files. Themes and highlightCode add no
      colour. keyText and keyHint know only the default keys of tui.select and tui.input.
  "@earendil-works/pi-ai":
    doc: The host's models, event streams, and helpers for schemas, transcripts and tool arguments.
    aliases: ["@earendil-works/pi-ai/compat", "@mariozechner/pi-ai", "@mariozechner/pi-ai/compat"]
    exports: [
      ANTHROPIC_API_KEY_ENV, ANTHROPIC_AUTH_TOKEN_ENV, ANTHROPIC_FEDERATION_RULE_ID_ENV, ANTHROPIC_IDENTITY_TOKEN_FILE_ENV,
      ANTHROPIC_OAUTH_TOKEN_ENV, ANTHROPIC_ORGANIZATION_ID_ENV, ANTHROPIC_SERVICE_ACCOUNT_ID_ENV, ANTHROPIC_WORKSPACE_ID_ENV,
      AssistantMessageEventStream, CACHE_WARMING_IDLE_CONTINUATION_PROBABILITY, CACHE_WARMING_MAX_AGE_MS,
      CACHE_WARMING_MAX_IDLE_AGE_MS, CACHE_WARMING_MINIMUM_EXPECTED_SAVINGS, DEFAULT_MAX_AGENT_RETRY_DELAY_MS, EventStream,
      PI_AI_VERSION, StringEnum, ToolCallArgumentsStream, Type, calculateCost, clampThinkingLevel, cleanupSessionResources,
      collapseSystemMessages, complete, completeSimple, contentText, createAssistantMessageEventStream,
      createInitialSystemMessage, declarationsEqual, findEnvKeys, getApiProvider, getApiProviders, getCurrentSystemMessage,
      getCurrentSystemPrompt, getCurrentTools, getDeclaredTools, getEnvApiKey, getInitialSystemMessage, getModel, getModelType,
      getModels, getOverflowPatterns, getProviders, getSupportedThinkingLevels, getSystemMessageText, getToolStateChanges, hasApi,
      isContextOverflow, isModelType, isRecoverableLength, isRetryableAssistantError, modelsAreEqual, normalizeContext,
      parseJsonWithRepair, parseStreamingJson, parseToolCallArguments, registerApiProvider, registerSessionResourceCleanup,
      repairJson, resetApiProviders, resolveTranscript, retryDelayMs, stream, streamSimple, toToolDeclaration,
      unregisterApiProviders, uuidv7, validateToolArguments, validateToolCall, withoutInitialSystemMessage,
    ]
    gaps: >-
      The host answers whole, so a stream has one delta for each block. getModel, getModels and getProviders list the host's
      models and not pi's catalogue. Neither they nor complete and stream work in a module's top-level code.
  "@earendil-works/pi-ai/models":
    doc: Prices and thinking levels of a model.
    aliases: ["@mariozechner/pi-ai/models"]
    exports: [calculateCost, clampThinkingLevel, getModelType, getSupportedThinkingLevels, hasApi, isModelType, modelsAreEqual]
  "@earendil-works/pi-ai/oauth":
    doc: Types only.
    aliases: ["@mariozechner/pi-ai/oauth"]
  "@earendil-works/pi-ai/providers/all":
    doc: pi's catalogue of providers.
    aliases: ["@mariozechner/pi-ai/providers/all"]
  "@earendil-works/pi-agent-core":
    doc: pi's agent loop.
    aliases: ["@mariozechner/pi-agent-core"]
  "@earendil-works/pi-tui":
    doc: Text width and wrapping, keys and fuzzy matching.
    aliases: ["@mariozechner/pi-tui"]
    exports: [
      CURSOR_MARKER, Key, decodeKittyPrintable, decodePrintableKey, fuzzyFilter, fuzzyMatch, hyperlink, isFocusable, isKeyRelease,
      isKeyRepeat, isKittyProtocolActive, matchesKey, parseKey, renderFakeCursor, replaceControlCharacters, setKittyProtocolActive,
      sliceByColumn, stripTerminalSequences, truncateToWidth, visibleWidth, wrapTextWithAnsi,
    ]
    gaps: Components draw nothing.
