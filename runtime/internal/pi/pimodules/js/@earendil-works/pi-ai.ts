import { gather } from "native:pi-exports";

export default gather(require, {
  typebox: "Type",
  "../ai/enum.ts": "StringEnum",
  "../ai/constants.ts": `ANTHROPIC_API_KEY_ENV ANTHROPIC_AUTH_TOKEN_ENV ANTHROPIC_FEDERATION_RULE_ID_ENV ANTHROPIC_IDENTITY_TOKEN_FILE_ENV
    ANTHROPIC_OAUTH_TOKEN_ENV ANTHROPIC_ORGANIZATION_ID_ENV ANTHROPIC_SERVICE_ACCOUNT_ID_ENV ANTHROPIC_WORKSPACE_ID_ENV
    CACHE_WARMING_IDLE_CONTINUATION_PROBABILITY CACHE_WARMING_MAX_AGE_MS CACHE_WARMING_MAX_IDLE_AGE_MS
    CACHE_WARMING_MINIMUM_EXPECTED_SAVINGS DEFAULT_MAX_AGENT_RETRY_DELAY_MS PI_AI_VERSION`,
  "../ai/streams.ts": "AssistantMessageEventStream EventStream createAssistantMessageEventStream",
  "../ai/complete.ts": `complete completeSimple getApiProvider getApiProviders getModel getModels getProviders registerApiProvider
    resetApiProviders stream streamSimple unregisterApiProviders`,
  "../ai/models.ts": "calculateCost clampThinkingLevel getModelType getSupportedThinkingLevels hasApi isModelType modelsAreEqual",
  "../ai/transcript.ts": `collapseSystemMessages contentText createInitialSystemMessage declarationsEqual getCurrentSystemMessage
    getCurrentSystemPrompt getCurrentTools getDeclaredTools getInitialSystemMessage getSystemMessageText getToolStateChanges
    normalizeContext resolveTranscript toToolDeclaration withoutInitialSystemMessage`,
  "../ai/arguments.ts": `ToolCallArgumentsStream parseJsonWithRepair parseStreamingJson parseToolCallArguments repairJson
    validateToolArguments validateToolCall`,
  "../ai/failures.ts": "getOverflowPatterns isContextOverflow isRecoverableLength isRetryableAssistantError retryDelayMs",
  "../ai/environment.ts": "findEnvKeys getEnvApiKey",
  "../ai/resources.ts": "cleanupSessionResources registerSessionResourceCleanup",
  "../ai/uuid.ts": "uuidv7",
});
