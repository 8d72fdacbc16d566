// The engine is not V8. These are the questions that have an answer all the same.
import { withhold } from "native:loader";

const refusing = (member: string) => (): never => withhold("node:v8", member);

function notBuilding(): never {
  throw Object.assign(new Error("No startup snapshot is being built"), { code: "ERR_NOT_BUILDING_SNAPSHOT" });
}

export const startupSnapshot = {
  isBuildingSnapshot: (): boolean => false,
  addSerializeCallback: notBuilding,
  addDeserializeCallback: notBuilding,
  setDeserializeMainFunction: notBuilding,
};

export function getHeapStatistics(): Record<string, number> {
  const { heapTotal, heapUsed, external } = process.memoryUsage();
  const limit: number = require("node:os").totalmem();
  return {
    total_heap_size: heapTotal,
    total_physical_size: heapTotal,
    total_available_size: limit - heapUsed,
    used_heap_size: heapUsed,
    heap_size_limit: limit,
    external_memory: external,
  };
}

export function setFlagsFromString(): void {}

export const serialize = refusing("serialize");
export const deserialize = refusing("deserialize");
export const getHeapSnapshot = refusing("getHeapSnapshot");
export const writeHeapSnapshot = refusing("writeHeapSnapshot");
