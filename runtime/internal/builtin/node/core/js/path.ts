import { isWindows } from "native:core/host";

export default require(isWindows ? "./path/win32.ts" : "./path/posix.ts").default;
