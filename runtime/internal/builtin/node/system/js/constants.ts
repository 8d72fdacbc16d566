import fs from "node:fs";
import os from "node:os";

export default Object.freeze({
  ...os.constants.errno,
  ...os.constants.signals,
  ...os.constants.priority,
  ...fs.constants,
});
