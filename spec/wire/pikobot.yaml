# The methods of the pikobot dialect, where a session is an instance and cwd is its folder.
# It also calls extensions.model.complete and extensions.diagnostics.publish.
version: 1

runtimeMethods:
  pikobot.rpc:
    go: OwnerRPC
    servedBy: [pikobot]
    doc: Runs one of the owner's operations, or a route of a module.
    params:
      sessionId: string
      op: string
      args?: any
      callId?: string
    result: any
  pikobot.run.begin:
    go: BeginRun
    servedBy: [pikobot]
    doc: Begins a run. The id of a queued or interrupted run takes that one up, with the identity that it has.
    params:
      sessionId: string
      runId: string
      conversationId?: string // main if left out
      mode?: string // foreground if left out
      source?: object // channel, identity and trustedOwner; the owner's terminal if left out
      citationRepair?: boolean
  pikobot.run.next:
    go: NextRequest
    servedBy: [pikobot]
    doc: Spends a turn, and gives the instructions and tools of the run's next request to the model.
    params:
      sessionId: string
      runId: string
    result: object
  pikobot.run.call:
    go: CallInRun
    servedBy: [pikobot]
    doc: Runs a tool in a run. A throw, bad input or a refusal is an error.
    params:
      sessionId: string
      runId: string
      toolCallId: string
      name: string
      input?: any
      byModel?: boolean // the tool must be one that the last request offered, and its result is bounded
      callId?: string
    result: object
  pikobot.run.end:
    go: EndRun
    servedBy: [pikobot]
    doc: Ends a run, with the assistant's reply or the reason why it failed.
    params:
      sessionId: string
      runId: string
      reply?: string
      failure?: string

hostMethods:
  pikobot.service:
    go: Service
    doc: Uses one of the assistant's own features. The runtime has checked the mode, the budgets and that the call has not expired.
    params:
      sessionId: string
      name: string // a member of context.services
      request: any
      version?: integer // the second argument of readSkill
      envelope: object
      writesAllowed: boolean
    result: any
  pikobot.event.publish:
    go: PublishEvent
    doc: Passes on one event of the instance, such as a message that a channel had accepted.
    params:
      sessionId: string
      event: object
