import { tag } from "./idl.ts";

/** The names that have a legacy code, each at the index of its code. */
const legacyNames = (
  ",IndexSize,,HierarchyRequest,WrongDocument,InvalidCharacter,,NoModificationAllowed,NotFound,NotSupported,InUseAttribute," +
  "InvalidState,Syntax,InvalidModification,Namespace,InvalidAccess,,TypeMismatch,Security,Network,Abort,URLMismatch," +
  "QuotaExceeded,Timeout,InvalidNodeType,DataClone"
)
  .split(",")
  .map((name) => name && `${name}Error`);

export class DOMException extends Error {
  readonly #name: string;
  readonly #message: string;

  constructor(message: unknown = "", options: string | { name?: string; cause?: unknown } = "Error") {
    const details = typeof options === "object" && options !== null ? options : { name: options };
    super(undefined, "cause" in details ? { cause: details.cause } : undefined);
    this.#name = details.name === undefined ? "Error" : `${details.name}`;
    this.#message = `${message}`;
  }

  override get name(): string {
    return #name in this ? this.#name : "Error";
  }

  override get message(): string {
    return #message in this ? this.#message : "";
  }

  get code(): number {
    return Math.max(legacyNames.indexOf(this.name), 0);
  }
}

legacyNames.forEach((name, value) => {
  if (!name) return;
  const constant = name
    .replace(/(?<=.)[A-Z][a-z]/g, "_$&")
    .toUpperCase()
    .slice(0, -2)
    .replace("IN_USE", "INUSE");
  for (const holder of [DOMException, DOMException.prototype])
    Object.defineProperty(holder, constant, { value, enumerable: true });
});
tag(DOMException);
