export * from "../../ai/models.ts";
