// What a failed answer means. Providers say it only in words, so the lists hold the words that they use.
import type { Message, Usage } from "../types.ts";
import { DEFAULT_MAX_AGENT_RETRY_DELAY_MS } from "./constants.ts";

const anyOf = (...phrases: (string | RegExp)[]): RegExp =>
  new RegExp(phrases.map((phrase) => (typeof phrase === "string" ? phrase : phrase.source)).join("|"), "i");

const tooLong = [
  /prompt (is )?too long|prompt exceeds max length|input is too long for requested model|range of input length should be/,
  /\brequest_too_large\b|decoded body exceeds \d+ bytes|^413([\s:]|$)|^[\w -]+ api error \(413\):/,
  /context window (exceeded|exceeds limit)|context[ _]length[ _]exceeded|model_context_window_exceeded/,
  /exceeds the (context window|available context size|limit of \d)|greater than the context length/,
  /exceeds (the )?((model'?s )?maximum context length( of [\d,]+ token|\s*\([\d,]+\))|maximum allowed input length of [\d,]+ token)/,
  /maximum (prompt length is \d|context length is \d+ tokens)|too large for model with \d+ maximum context length/,
  /input (token count.*exceeds the maximum|\(\d+ tokens\) is longer than the model'?s context length \(\d+ tokens\))/,
  /prompt has [\d,]+ tokens?, but the configured context size is [\d,]+ token|reduce the length of the messages/,
  /too many tokens|token limit exceeded|exceeded model token limit/,
];
const overflow = anyOf(...tooLong);
const throttled = anyOf(/^(throttling error|service unavailable):/, "rate limit", "too many requests");
const refusedWithoutBody = /^(400|413)\s*(status code)?\s*\(no body\)/i;

const outOfCredit = anyOf(
  /billing|available balance|out of budget|insufficient_quota|quota exceeded|(go|free)UsageLimitError|monthly usage limit reached/,
  /subscription_sharing_(workplace_individual_)?usage_limit_exceeded|"code"\s*:\s*"?1308(\D|$)/,
  /reached (your monthly|today's) .*(allowance|limit)|monthly google ai ultra allowance reached|is not available on the google ai ultra plan/,
);
const busy = anyOf(
  /overloaded|server_busy|servers are currently busy|currently experiencing high demand|model is at capacity|admission ceiling/,
  /rate.?limit|too many requests|^throttling error:|rate increased too quickly|ResourceExhausted/,
  /service.?(is.?)?(temporarily.?)?unavailable|provider.?(is.?)?temporarily.?unavailable|subscription_sharing_(usage|user)_unavailable/,
  /retry delay|(you can|please) retry your request|try your request again|repeat the request later/,
);
const serverFailed = anyOf(
  /(^|[^a-z\d])(429|50[0234]|52[045])([^a-z\d]|$)|(server|internal).?error|"type"\s*:\s*"api_error"/,
  /provider(.?returned.?(an.?)?error| finish_reason: error| stopped with: (error|malformed_response))/,
  /upstream(.?(request.?failed|sse.?stream.?failed|connect)|_stream_read_error)/,
  /(unable to forward|exceeded request buffer limit while retrying) upstream/,
  /returned an empty response|reported a failure while generating the response/,
);
const disconnected = anyOf(
  /network.?error|fetch failed|request to \S+ failed, reason:|getaddrinfo|ENOTFOUND|EAI_AGAIN|timed? out|timeout|terminated/,
  /\bE(CONN(RESET|ABORTED|REFUSED)|TIMEDOUT|PIPE)\b|connection(.?(error|refused|lost|closed)| reset by peer| to the provider was reset)/,
  /other side closed|reset before headers|socket (hang up|connection was closed)|websocket.?(closed|error|connection.?limit.?reached)/,
  /http\/?2 stream failed|http2 request did not get a response|pending stream has been canceled/,
  /stream (was interrupted|disconnected before completion|ended before (message_stop|a terminal response event))/,
  /ended (without|the response before it was complete)|stopped before completing the response|cut short after the reply had begun/,
);

const complaintOf = ({ stopReason, errorMessage }: Message): string =>
  (stopReason === "error" && (errorMessage as string)) || "";

export const getOverflowPatterns = (): RegExp[] => tooLong.map((phrases) => anyOf(phrases));

/** Some providers do not complain. They take more than the window holds, or fill it and have no room to answer. */
export function isContextOverflow(message: Message, contextWindow?: number): boolean {
  const complaint = complaintOf(message);
  if (complaint) {
    return (
      !throttled.test(complaint) &&
      (overflow.test(complaint) || (message.provider === "cerebras" && refusedWithoutBody.test(complaint)))
    );
  }
  if (!contextWindow || (message.stopReason !== "stop" && message.stopReason !== "length")) return false;
  const { input, cacheRead, output } = message.usage as Usage;
  return message.stopReason === "stop"
    ? input + cacheRead > contextWindow
    : output === 0 && input + cacheRead >= 0.99 * contextWindow;
}

export const isRecoverableLength = ({ stopReason, usage }: Message, wanted: number): boolean =>
  stopReason === "length" && (usage as Usage).output < wanted;

export function isRetryableAssistantError(message: Message): boolean {
  const complaint = complaintOf(message);
  return !outOfCredit.test(complaint) && [busy, serverFailed, disconnected].some((kind) => kind.test(complaint));
}

export function retryDelayMs(policy: { baseDelayMs: number; maxAgentDelayMs?: number }, attempt: number): number {
  const doublings = Math.max(attempt, 1) - 1;
  return Math.min(policy.baseDelayMs * 2 ** doublings, policy.maxAgentDelayMs ?? DEFAULT_MAX_AGENT_RETRY_DELAY_MS);
}
